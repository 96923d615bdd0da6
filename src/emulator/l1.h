// One core's L1.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/metalium/abi/memory_map.h"
#include "tilefuse/core/board.h"

namespace tilefuse::emulator {

/// A view: the device owns the bytes.
class L1 {
public:
    explicit L1(std::byte* bytes) : bytes_(bytes) {}

    static constexpr bool holds(std::uint64_t address, std::uint64_t bytes) {
        return address >= abi::kFirstValidAddress && address + bytes <= chip::kL1Bytes;
    }

    /// Throws Fault unless the whole range is in L1. `what` opens the message: "pack_tile writes".
    std::byte* at(std::uint64_t address, std::uint64_t bytes, const char* what) const {
        if (!holds(address, bytes)) [[unlikely]] {
            refuse(address, bytes, what);
        }
        return bytes_ + address;
    }

    std::byte* data() const { return bytes_; }

    [[noreturn]] static void refuse(std::uint64_t address, std::uint64_t bytes, const char* what);

private:
    std::byte* bytes_;
};

}  // namespace tilefuse::emulator
