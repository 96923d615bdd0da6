#pragma once

#include <cstdint>

// The two values of a semaphore that serves as a flag.
inline constexpr std::uint32_t INVALID = 0;
inline constexpr std::uint32_t VALID = 1;
