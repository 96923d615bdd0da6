// What the launch tells a kernel: its runtime arguments and its place in the grid.
#pragma once

#include <cstdint>

#include "abi/trap_call.h"

namespace tilefuse::abi {

template <typename T>
TILEFUSE_API T argument(int index, bool is_common) {
    static_assert(sizeof(T) == sizeof(Word), "a runtime argument is 4 bytes");
    return __builtin_bit_cast(T, trap<Trap::Argument>(index, is_common));
}

}  // namespace tilefuse::abi

template <typename T>
TILEFUSE_API T get_arg_val(int arg_idx) {
    return tilefuse::abi::argument<T>(arg_idx, false);
}

template <typename T>
TILEFUSE_API T get_common_arg_val(int arg_idx) {
    return tilefuse::abi::argument<T>(arg_idx, true);
}

TILEFUSE_API std::uintptr_t get_arg_addr(int arg_idx) {
    return tilefuse::abi::firmware().arguments_address + arg_idx * sizeof(std::uint32_t);
}

TILEFUSE_API std::uintptr_t get_common_arg_addr(int arg_idx) {
    return tilefuse::abi::firmware().common_arguments_address + arg_idx * sizeof(std::uint32_t);
}

TILEFUSE_API std::uint8_t get_absolute_logical_x() { return tilefuse::abi::firmware().logical_x; }
TILEFUSE_API std::uint8_t get_absolute_logical_y() { return tilefuse::abi::firmware().logical_y; }
TILEFUSE_API std::uint8_t get_relative_logical_x() { return tilefuse::abi::firmware().relative_x; }
TILEFUSE_API std::uint8_t get_relative_logical_y() { return tilefuse::abi::firmware().relative_y; }
