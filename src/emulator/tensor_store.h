// Tensors in the emulated board's memory.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "emulator/memory.h"
#include "emulator/workers.h"
#include "tilefuse/core/allocator.h"
#include "tilefuse/core/tensor_spec.h"

namespace tilefuse::emulator {

class TensorStore {
public:
    struct Allocation {
        BufferType memory;
        std::uint32_t address;
    };

    TensorStore(const Board& board, Memory& memory, Workers& workers);

    /// Poisons the tensor. Throws InvalidInput if there is no room.
    std::uint32_t allocate(const TensorSpec& spec);
    /// Only takes note, so it never waits for a launch, and is the one call that is safe from any thread.
    void release(Allocation allocation);
    /// Frees what was released, and returns it.
    std::vector<Allocation> collect();

    void write(const TensorSpec& spec, std::uint32_t address, std::span<const std::byte> pages);
    void read(const TensorSpec& spec, std::uint32_t address, std::span<std::byte> pages);

    std::uint32_t l1_limit() const { return l1_.lowest_address(); }

private:
    /// Calls `visit(bytes in the bank, offset among the packed pages, size)` for each page.
    template <class Visit>
    void for_each_page(const TensorSpec& spec, std::uint32_t address, std::size_t packed_bytes, Visit visit);

    Board board_;
    Memory& memory_;
    Workers& workers_;
    Allocator dram_;
    Allocator l1_;
    std::mutex released_mutex_;
    std::vector<Allocation> released_;
};

}  // namespace tilefuse::emulator
