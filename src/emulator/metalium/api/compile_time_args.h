#pragma once

#include <array>
#include <cstdint>

#include "internal/risc_attribs.h"

#ifndef KERNEL_COMPILE_TIME_ARGS
#define KERNEL_COMPILE_TIME_ARGS
#endif

template <class T, class... Values>
FORCE_INLINE constexpr std::array<T, sizeof...(Values)> make_array(Values... values) {
    return {static_cast<T>(values)...};
}

inline constexpr auto kernel_compile_time_args = make_array<std::uint32_t>(KERNEL_COMPILE_TIME_ARGS);

template <std::uint32_t Index>
constexpr std::uint32_t get_ct_arg() {
    static_assert(Index < kernel_compile_time_args.size(), "the kernel was not given that many compile-time arguments");
    return kernel_compile_time_args[Index];
}

#define get_compile_time_arg_val(index) get_ct_arg<(index)>()

#ifdef KERNEL_COMPILE_TIME_ARG_MAP
#include "internal/named_compile_time_args.h"
#endif
