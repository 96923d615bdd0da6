// The processor itself: its place on the NoC, its data cache and its clock.
#pragma once

#include <cstdint>

#include "abi/trap_call.h"
#include "core_config.h"
#include "dev_mem_map.h"
#include "internal/mod_div_lib.h"
#include "noc/noc_parameters.h"

namespace tilefuse::abi {

/// Reads like an array by NoC. Translated coordinates are the same on both.
template <std::uint8_t Firmware::*Axis>
struct OwnCoordinate {
    TILEFUSE_API std::uint8_t operator[](std::uint32_t /*noc*/) const { return firmware().*Axis; }
};

}  // namespace tilefuse::abi

inline constexpr tilefuse::abi::OwnCoordinate<&tilefuse::abi::Firmware::noc_x> my_x;
inline constexpr tilefuse::abi::OwnCoordinate<&tilefuse::abi::Firmware::noc_y> my_y;

#define VIRTUAL_TENSIX_START_X 1
#define VIRTUAL_TENSIX_START_Y 2
#define NOC_X(x) (x)
#define NOC_Y(y) (y)
#define DYNAMIC_NOC_X(noc, x) (x)
#define DYNAMIC_NOC_Y(noc, y) (y)

TILEFUSE_API void clobber_all_memory() { asm volatile("" ::: "memory"); }
TILEFUSE_API void invalidate_l1_cache() { asm volatile("fence" ::: "memory"); }

// The clock counts this processor's instructions, not cycles.
#define RISCV_DEBUG_REG_WALL_CLOCK_L ::tilefuse::abi::kClockLowAddress
#define RISCV_DEBUG_REG_WALL_CLOCK_H ::tilefuse::abi::kClockHighAddress

TILEFUSE_API std::uint32_t reg_read(std::uint32_t addr) { return *reinterpret_cast<volatile std::uint32_t*>(addr); }
TILEFUSE_API std::uint32_t get_timestamp_32b() { return tilefuse::abi::trap<tilefuse::abi::Trap::Clock>(); }
TILEFUSE_API std::uint64_t get_timestamp() { return get_timestamp_32b(); }

inline void riscv_wait(std::uint32_t cycles) {
    constexpr std::uint32_t kInstructionsPerTurn = 2;
    for (std::uint32_t turns = cycles / kInstructionsPerTurn; turns != 0; --turns) {
        asm volatile("");
    }
}
