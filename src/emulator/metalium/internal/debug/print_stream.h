// `DPRINT << value << ENDL()`, which kernels from before 2026 use.
#pragma once

#include <cstdint>
#include <type_traits>

#include "internal/debug/print_arguments.h"

struct ENDL {};
struct DEC {};
struct HEX {};
struct OCT {};
struct FIXED {};
struct DEFAULTFLOAT {};

struct SETW {
    int width;

    SETW(int columns, bool /*sticky*/ = false) : width(columns) {}
};

struct SETPRECISION {
    int digits;

    SETPRECISION(int precision) : digits(precision) {}
};

struct BF16 : bf16_t {
    using bf16_t::bf16_t;
};

struct F32 {
    float value;

    F32(float number) : value(number) {}
};

struct U32 {
    std::uint32_t value;

    U32(std::uint32_t number) : value(number) {}
};

namespace tilefuse::abi {

/// As with a standard stream, a width holds for one value and the other settings hold until they are changed.
class PrintStream {
public:
    PrintStream& operator<<(ENDL) { return *this << '\n'; }
    PrintStream& operator<<(F32 number) { return *this << number.value; }
    PrintStream& operator<<(U32 number) { return *this << number.value; }
    PrintStream& operator<<(DEC) { return set(integer_format_, "{:{}d}"); }
    PrintStream& operator<<(HEX) { return set(integer_format_, "{:{}x}"); }
    PrintStream& operator<<(OCT) { return set(integer_format_, "{:{}o}"); }
    PrintStream& operator<<(FIXED) { return set(float_format_, "{:{}.{}f}"); }
    PrintStream& operator<<(DEFAULTFLOAT) { return set(float_format_, "{:{}.{}g}"); }
    PrintStream& operator<<(SETW setting) { return set(width_, setting.width); }
    PrintStream& operator<<(SETPRECISION setting) { return set(precision_, setting.digits); }

    template <typename T>
    TILEFUSE_API PrintStream& operator<<(const T& value) {
        constexpr bool kIsFloat = std::is_floating_point_v<T> || std::is_base_of_v<bf16_t, T>;
        constexpr bool kIsInteger = (std::is_integral_v<T> && !std::is_same_v<T, char>) || std::is_enum_v<T>;
        print(kIsFloat ? float_format_ : kIsInteger ? integer_format_ : "{:>{}}", value, width_, precision_);
        return set(width_, 0);
    }

private:
    template <typename T>
    PrintStream& set(T& setting, std::type_identity_t<T> value) {
        setting = value;
        return *this;
    }

    const char* integer_format_ = "{:{}d}";
    const char* float_format_ = "{:{}.{}g}";
    int width_ = 0;
    int precision_ = 6;
};

/// For `DPRINT_MATH(DPRINT << value)`, which has printed by the time that it gets here.
TILEFUSE_API void print(const PrintStream&) {}

}  // namespace tilefuse::abi

inline tilefuse::abi::PrintStream DPRINT;
