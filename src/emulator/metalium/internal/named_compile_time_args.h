#pragma once

#include <cstdint>
#include <string_view>

#include "abi/trap_call.h"

namespace tilefuse::named_args {

struct Entry {
    std::string_view name;
    std::uint32_t value;
};

inline constexpr Entry kEntries[] = {KERNEL_COMPILE_TIME_ARG_MAP};

/// Not constexpr, so that its name is the compiler's complaint.
[[noreturn]] TILEFUSE_API void no_compile_time_argument_has_that_name() {
    abi::trap<abi::Trap::AssertFailed>(abi::address_of("a named compile-time argument has that name"));
    __builtin_unreachable();
}

}  // namespace tilefuse::named_args

constexpr std::uint32_t get_named_ct_arg(std::string_view name) {
    for (const auto& entry : tilefuse::named_args::kEntries) {
        if (entry.name == name) {
            return entry.value;
        }
    }
    tilefuse::named_args::no_compile_time_argument_has_that_name();
}

constexpr std::uint32_t get_named_compile_time_arg_val(std::string_view name) { return get_named_ct_arg(name); }
