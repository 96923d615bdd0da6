// Named arguments, as in `get_arg(args::num_tiles)`. The names themselves come from a header made for each kernel.
#pragma once

#include <cstdint>

#include "internal/risc_attribs.h"
#include "internal/runtime_args.h"

#define TT_KERNEL static FORCE_INLINE

namespace experimental {

template <typename T>
struct RtaArg {
    uint32_t byte_offset;
};

template <typename T>
struct CrtaArg {
    uint32_t byte_offset;
};

template <typename T>
struct CtaVal {
    T value;
};

template <typename T>
TILEFUSE_API T get_arg(RtaArg<T> arg) {
    return get_arg_val<T>(arg.byte_offset / sizeof(uint32_t));
}

template <typename T>
TILEFUSE_API T get_arg(CrtaArg<T> arg) {
    return get_common_arg_val<T>(arg.byte_offset / sizeof(uint32_t));
}

template <typename T>
constexpr T get_arg(CtaVal<T> arg) {
    return arg.value;
}

}  // namespace experimental
