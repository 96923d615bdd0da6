#pragma once

#include <cstdint>

enum ProgrammableCoreType { TENSIX, ACTIVE_ETH, IDLE_ETH, DRAM, COUNT };
enum class TensixProcessorTypes : std::uint8_t { DM0, DM1, MATH0, MATH1, MATH2, COUNT };

inline constexpr std::uint8_t noc_size_x = 17;
inline constexpr std::uint8_t noc_size_y = 12;
