// Makes an SFPU routine out of a lambda for one element. Its parameter and result types say how words are read.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emulator/compute/sfpu_routines.h"

namespace tilefuse::emulator::compute {

/// An element of any integer format, widened. Results wrap to the format.
using Integer = std::int64_t;
/// An element's bits, whatever they mean.
using Bits = std::uint32_t;

namespace lanes {

template <class T>
T load(Bits word, abi::Number number) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::bit_cast<float>(word);
    } else if constexpr (std::is_same_v<T, Integer>) {
        return number == abi::Number::Int32 ? Integer{static_cast<std::int32_t>(word)} : Integer{word};
    } else {
        return word;
    }
}

template <class T>
Bits store(T value, abi::Number number) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::bit_cast<Bits>(static_cast<float>(value));
    } else if constexpr (std::is_same_v<T, Integer>) {
        return static_cast<Bits>(value) & (number == abi::Number::UInt16 ? 0xFFFFU : ~0U);
    } else {
        static_assert(std::is_same_v<T, Bits>);
        return value;
    }
}

template <class Lambda, class... Operand, std::size_t... Index>
void run(const SfpuOperands& operands, Bits* __restrict results, std::index_sequence<Index...> /*indices*/) {
    const auto tiles = operands.tiles;
    const abi::Number number = operands.number;
    for (std::size_t i = 0; i < kTileElements; ++i) {
        results[i] = store(Lambda{}(load<Operand>(tiles[Index]->bits[i], number)...), number);
    }
}

template <class Lambda, class Result, class... Operand>
constexpr SfpuRoutine routine_of(Result (Lambda::* /*call*/)(Operand...) const) {
    return {[](const SfpuOperands& operands, arithmetic::Tile& results) {
                run<Lambda, Operand...>(operands, results.bits.data(), std::index_sequence_for<Operand...>{});
            },
            sizeof...(Operand), std::is_floating_point_v<Result>};
}

}  // namespace lanes

template <class Lambda>
constexpr SfpuRoutine each(Lambda /*lambda*/) {
    return lanes::routine_of(&Lambda::operator());
}

}  // namespace tilefuse::emulator::compute
