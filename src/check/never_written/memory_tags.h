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

    void fill(const Tensor& tensor, bool tagged) {
        const PageMap pages(tensor.spec(), board_);
        for (const std::uint32_t bank : pages.banks()) {
            of({tensor.spec().memory.buffer_type, static_cast<std::uint16_t>(bank)})
                .fill(tensor.address(), static_cast<std::uint32_t>(pages.bank_bytes()), tagged);
        }
    }

private:
    Board board_;
    std::vector<ByteTags> l1_;
    std::vector<ByteTags> dram_;
};

}  // namespace tilefuse::check
