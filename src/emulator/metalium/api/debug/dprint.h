// DPRINT("{} of {}\n", done, total), with the format syntax of the fmt library. Every core prints unless
// TT_METAL_DPRINT_CORES names some. The older `DPRINT << done << ENDL()` works too.
#pragma once

#include <cstdint>

#include "api/debug/dprint_tile.h"
#include "internal/debug/print_arguments.h"
#include "internal/debug/print_stream.h"

#define DEVICE_PRINT(...) ::tilefuse::abi::print(__VA_ARGS__)
#define DPRINT(...) DEVICE_PRINT(__VA_ARGS__)

#ifdef COMPILE_FOR_TRISC
#define TILEFUSE_PRINT_ON(thread, ...) \
    (::tilefuse::abi::PrintingOn(::tilefuse::abi::printer::thread), DEVICE_PRINT(__VA_ARGS__))
#define DPRINT_UNPACK(...) UNPACK(TILEFUSE_PRINT_ON(kUnpack, __VA_ARGS__))
#define DPRINT_MATH(...) MATH(TILEFUSE_PRINT_ON(kMath, __VA_ARGS__))
#define DPRINT_PACK(...) PACK(TILEFUSE_PRINT_ON(kPack, __VA_ARGS__))
#define DPRINT_DATA0(...)
#define DPRINT_DATA1(...)
#else
#define DPRINT_UNPACK(...)
#define DPRINT_MATH(...)
#define DPRINT_PACK(...)
#define DPRINT_DATA0(...) (noc_index == 0 ? DEVICE_PRINT(__VA_ARGS__) : void())
#define DPRINT_DATA1(...) (noc_index == 1 ? DEVICE_PRINT(__VA_ARGS__) : void())
#endif

#define DEVICE_PRINT_UNPACK DPRINT_UNPACK
#define DEVICE_PRINT_MATH DPRINT_MATH
#define DEVICE_PRINT_PACK DPRINT_PACK
#define DEVICE_PRINT_DATA0 DPRINT_DATA0
#define DEVICE_PRINT_DATA1 DPRINT_DATA1
