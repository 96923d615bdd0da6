// Cores take turns on a host thread, so each finds its state gone from the host's caches. Asked for at once, the lines
// come in together and not one after the other.
#pragma once

#include <cstddef>

namespace tilefuse::emulator {

inline void prefetch(const void* first, std::size_t bytes) {
    constexpr std::size_t kLineBytes = 64;
    for (std::size_t offset = 0; offset < bytes + kLineBytes - 1; offset += kLineBytes) {
        __builtin_prefetch(static_cast<const std::byte*>(first) + offset);
    }
}

}  // namespace tilefuse::emulator
