#pragma once

#include <cstdint>

constexpr unsigned int mulsi3(unsigned int a, unsigned int b) { return a * b; }

template <std::uint32_t Divisor>
constexpr std::uint32_t udivsi3_const_divisor(std::uint32_t n) {
    return n / Divisor;
}

template <std::uint32_t Divisor>
constexpr std::uint32_t umodsi3_const_divisor(std::uint32_t n) {
    return n % Divisor;
}
