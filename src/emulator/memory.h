// The bytes of an emulated board.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "emulator/l1.h"
#include "tilefuse/core/board.h"
#include "tilefuse/emulator/events.h"

namespace tilefuse::emulator {

void poison(std::span<std::byte> bytes);

/// Reserves the whole address space at once; the host commits only what is touched.
class Memory {
public:
    /// Tensors start here, so that a null address in DRAM is a fault.
    static constexpr std::uint32_t kFirstDramAddress = 1U << 21;

    explicit Memory(const Board& board);

    /// Poisoned on first use. Safe to call from several threads.
    L1 l1(std::uint32_t core) { return L1(core_bytes(core)); }
    /// The processor's own RAM followed by its firmware block.
    std::span<std::byte> local_ram(std::uint32_t core, Processor processor);

    std::byte* at(Place place) {
        return (place.memory == BufferType::Dram ? dram_[place.bank].get() : core_bytes(place.bank)) + place.address;
    }

    /// The end of the highest DRAM that a tensor ever took.
    std::uint32_t dram_end() const { return dram_end_; }
    /// Returns false if the host has too little memory for that much of every bank.
    [[nodiscard]] bool extend_dram(std::uint32_t end);

private:
    struct Unmap {
        std::size_t bytes;
        void operator()(std::byte* start) const;
    };
    using Mapping = std::unique_ptr<std::byte, Unmap>;

    static Mapping map(std::size_t bytes);
    std::byte* core_bytes(std::uint32_t core);

    std::vector<Mapping> dram_;
    std::uint32_t dram_end_ = kFirstDramAddress;
    Mapping cores_;
    std::vector<std::once_flag> poisoned_;
};

}  // namespace tilefuse::emulator
