// A kernel's arguments as its contract's structs. Include it after the data-movement or compute API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "ops/common/contract.h"

namespace tilefuse::kernel {

using contract::divide_up;
using contract::for_each_chunk;
using contract::least;
using contract::overlap;
using contract::share_of;
using contract::Span;

namespace detail {

constexpr uint32_t kSlotCount = get_compile_time_arg_val(contract::kSlotCountArg);

/// Becomes whichever integer or enum the next field is, so that nested structs and arrays fill in order.
struct Word {
    uint32_t value;

    template <class Field, class = std::enable_if_t<std::is_integral_v<Field> || std::is_enum_v<Field>>>
    constexpr operator Field() const {
        return static_cast<Field>(value);
    }
};

template <class Struct>
using WordsOf = std::make_index_sequence<sizeof(Struct) / sizeof(uint32_t)>;

template <class Struct, std::size_t... Index>
constexpr Struct constants(std::index_sequence<Index...>) {
    return Struct{Word{get_compile_time_arg_val(contract::kFirstAccessorOffsetArg + kSlotCount + Index)}...};
}

template <class Struct, std::size_t... Index>
[[gnu::always_inline]] inline Struct common_args(uint32_t first, std::index_sequence<Index...>) {
    // Through a pointer, words that the kernel never uses are not loaded, and the others can be loaded in runs.
    const auto* words = reinterpret_cast<const tt_l1_ptr uint32_t*>(get_common_arg_addr(kSlotCount + first));
    return Struct{Word{words[Index]}...};
}

template <class Struct, std::size_t... Index>
inline Struct core_args(std::index_sequence<Index...>) {
    return Struct{Word{get_arg_val<uint32_t>(Index)}...};
}

}  // namespace detail

template <class Struct>
constexpr Struct constants() {
    return detail::constants<Struct>(detail::WordsOf<Struct>{});
}

template <class Struct>
inline Struct common_args() {
    return detail::common_args<Struct>(0, detail::WordsOf<Struct>{});
}

/// A struct that stands `bytes` into the common arguments.
template <class Struct>
inline Struct common_args_at(uint32_t bytes) {
    return detail::common_args<Struct>(bytes / sizeof(uint32_t), detail::WordsOf<Struct>{});
}

/// One item of the list that follows the common arguments `Struct`.
template <class Struct, class Item>
inline Item common_item(uint32_t index) {
    return common_args_at<Item>(sizeof(Struct) + index * sizeof(Item));
}

template <class Struct>
inline Struct core_args() {
    return detail::core_args<Struct>(detail::WordsOf<Struct>{});
}

/// This core's number, counting row by row on a grid that many cores wide.
inline uint32_t core_index(uint32_t grid_width) {
    return get_absolute_logical_y() * grid_width + get_absolute_logical_x();
}

}  // namespace tilefuse::kernel
