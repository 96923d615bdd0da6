// Which bytes of a device hold never-written data. Those of tensors keep their tags from launch to launch.
#pragma once

#include <vector>

#include "check/never_written/byte_tags.h"
#include "check/site.h"
#include "tilefuse/core/page_map.h"

namespace tilefuse::check {

class MemoryTags {
public:
    explicit MemoryTags(const Board& board) : board_(board), l1_(board.core_count()), dram_(board.dram_banks) {}

    ByteTags& of(Place place) { return (place.memory == BufferType::L1 ? l1_ : dram_)[place.bank]; }
    ByteTags& l1(std::uint32_t core) { return l1_[core]; }

    void allocate(const Tensor& tensor) {
        for_each_bank(tensor, [&](ByteTags& tags, std::uint32_t bytes) { tags.fill(tensor.address(), bytes, true); });
    }

    /// The host writes whole pages, and says nothing of the padding that aligns each to the next.
    void write_pages(const Tensor& tensor) {
        const std::uint32_t page = tensor.spec().page_bytes();
        const std::uint32_t slot = tensor.spec().aligned_page_bytes();
        for_each_bank(tensor, [&](ByteTags& tags, std::uint32_t bytes) {
            tags.fill(tensor.address(), bytes, false);
            for (std::uint32_t offset = 0; page < slot && offset < bytes; offset += slot) {
                tags.fill(tensor.address() + offset + page, slot - page, true);
            }
        });
    }

private:
    template <class Visit>
    void for_each_bank(const Tensor& tensor, Visit visit) {
        const PageMap pages(tensor.spec(), board_);
        for (const std::uint32_t bank : pages.banks()) {
            visit(of({tensor.spec().memory.buffer_type, static_cast<std::uint16_t>(bank)}),
                  static_cast<std::uint32_t>(pages.bank_bytes()));
        }
    }

    Board board_;
    std::vector<ByteTags> l1_;
    std::vector<ByteTags> dram_;
};

}  // namespace tilefuse::check
