// Loads and stores that have completed when the call returns. In the emulator every one has.
#pragma once

namespace ckernel {

template <typename T>
inline T load_blocking(volatile T* pointer) {
    return *pointer;
}

template <typename T, typename Value>
inline void store_blocking(volatile T* pointer, Value value) {
    *pointer = static_cast<T>(value);
}

}  // namespace ckernel
