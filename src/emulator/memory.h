// The bytes of an emulated board.
#pragma once

#include <atomic>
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

/// Two that move data, and three that compute.
inline constexpr std::size_t kHartCount = 5;

void poison(std::span<std::byte> bytes);

/// Takes address space for DRAM as tensors need it; the host commits only what is touched.
class Memory {
public:
    /// Tensors start here, so that a null address in DRAM is a fault.
    static constexpr std::uint32_t kFirstDramAddress = 1U << 21;

    /// Stock kernels read a little past their last tensor and throw the surplus away.
    static constexpr std::uint32_t kDramReadSlack = 1U << 16;

    explicit Memory(const Board& board);

    /// Poisoned on first use. Safe to call from several threads.
    L1& l1(std::uint32_t core);
    /// The own RAM of one of a core's `kHartCount` processors, followed by its firmware block.
    std::span<std::byte> local_ram(std::uint32_t core, std::size_t hart);

    std::byte* dram(Place place) const { return dram_[place.bank].get() + place.address; }
    /// As L1's members of these names, for either memory.
    std::byte* at(Place place, std::uint32_t bytes) {
        return place.memory == BufferType::Dram ? dram(place) : l1(place.bank).at(place.address, bytes);
    }
    std::byte* overwrite(Place place, std::uint32_t bytes) {
        return place.memory == BufferType::Dram ? dram(place) : l1(place.bank).overwrite(place.address, bytes);
    }

    /// The end of the highest DRAM that a tensor ever took.
    std::uint32_t dram_end() const { return dram_end_; }
    /// Returns false if the host has too little memory or address space for that much of every bank. DRAM may move.
    [[nodiscard]] bool extend_dram(std::uint32_t end);

private:
    struct Unmap {
        std::size_t bytes;
        void operator()(std::byte* start) const;
    };
    using Mapping = std::unique_ptr<std::byte, Unmap>;

    /// Each core's thread writes to its own.
    struct alignas(64) CoreMemory {
        std::once_flag poisoned;
        std::atomic<bool> is_ready = false;
        L1 l1{nullptr};
    };

    static Mapping map(std::size_t bytes);
    std::byte* core_bytes(std::uint32_t core) const;

    std::vector<Mapping> dram_;
    std::uint32_t dram_end_ = kFirstDramAddress;
    Mapping core_bytes_;
    std::vector<CoreMemory> cores_;
};

}  // namespace tilefuse::emulator
