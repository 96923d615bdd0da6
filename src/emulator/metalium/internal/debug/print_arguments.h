// Turns the values of a DPRINT into the arguments of one trap.
#pragma once

#include <cstdint>
#include <type_traits>

#include "abi/print.h"
#include "abi/trap_call.h"

/// Prints 16 bits as the bf16 that they are.
struct bf16_t {
    std::uint16_t val;

    bf16_t(std::uint16_t bits) : val(bits) {}
};

#define CTSTR(literal) literal

namespace tilefuse::abi {

#ifdef COMPILE_FOR_TRISC
/// The thread whose print is under way, or 0. One compilation may play all three, and each can be silenced.
inline Word printing_thread = 0;

/// As a temporary, it holds for all the prints of an expression.
struct PrintingOn {
    TILEFUSE_API explicit PrintingOn(Word thread) { printing_thread = thread; }
    TILEFUSE_API ~PrintingOn() { printing_thread = 0; }
};
#else
inline constexpr Word printing_thread = 0;
#endif

TILEFUSE_API PrintArgument wide_argument(PrintKind kind, std::uint64_t bits) {
    return {kind, static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
}

template <typename T>
TILEFUSE_API PrintArgument print_argument(const T& value) {
    using Plain = std::remove_cv_t<T>;
    if constexpr (std::is_same_v<PrintArgument, Plain>) {
        return value;
    } else if constexpr (std::is_base_of_v<PrintedTile, Plain>) {
        return {PrintKind::Tile, address_of(&value), 0};
    } else if constexpr (std::is_base_of_v<bf16_t, Plain>) {
        return {PrintKind::Float, Word{value.val} << 16, 0};
    } else if constexpr (std::is_convertible_v<const T&, const char*>) {
        return {PrintKind::Text, address_of(value), 0};
    } else if constexpr (std::is_pointer_v<std::decay_t<T>>) {
        return {PrintKind::Unsigned, address_of(value), 0};
    } else if constexpr (std::is_same_v<Plain, char> || std::is_same_v<Plain, bool>) {
        return {std::is_same_v<Plain, char> ? PrintKind::Char : PrintKind::Bool, static_cast<Word>(value), 0};
    } else if constexpr (std::is_same_v<Plain, float>) {
        return {PrintKind::Float, __builtin_bit_cast(Word, float{value}), 0};
    } else if constexpr (std::is_same_v<Plain, double>) {
        return wide_argument(PrintKind::Double, __builtin_bit_cast(std::uint64_t, double{value}));
    } else if constexpr (std::is_signed_v<Plain>) {
        return wide_argument(PrintKind::Signed, static_cast<std::int64_t>(value));
    } else {
        return wide_argument(PrintKind::Unsigned, static_cast<std::uint64_t>(value));
    }
}

template <typename... Values>
TILEFUSE_API void print(const char* format, const Values&... values) {
    const PrintArgument arguments[] = {print_argument(values)..., {}};
    trap<Trap::Print>(address_of(format), address_of(arguments), sizeof...(Values), printing_thread);
}

}  // namespace tilefuse::abi
