// Lets findings and profiles pass between the processes of one run. The state is not meant to be stored.
#pragma once

#include <cstring>
#include <ranges>
#include <tuple>
#include <type_traits>

#include "bindings.h"
#include "tilefuse/core/error.h"
#include "tilefuse/timing/profile.h"

namespace tilefuse::python {

// A field that is added to one of these structs stops the build here, and so cannot be forgotten.

inline auto fields_of(Location& location) {
    auto& [a, b, c, d, e] = location;
    return std::tie(a, b, c, d, e);
}
inline auto fields_of(BufferState& buffer) {
    auto& [a, b, c, d, e, f, g, h] = buffer;
    return std::tie(a, b, c, d, e, f, g, h);
}
inline auto fields_of(Finding& finding) {
    auto& [a, b, c, d, e, f, g, h, i, j] = finding;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
}
inline auto fields_of(timing::LikelyCause& cause) {
    auto& [a, b, c, d, e] = cause;
    return std::tie(a, b, c, d, e);
}
inline auto fields_of(timing::Stall& stall) {
    auto& [a, b, c] = stall;
    return std::tie(a, b, c);
}
inline auto fields_of(timing::ZoneTime& zone) {
    auto& [a, b, c, d] = zone;
    return std::tie(a, b, c, d);
}
inline auto fields_of(timing::ProgramProfile& profile) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s] = profile;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s);
}

/// Calls `copy(address, bytes)` for each plain part of `value`. A list takes the length that `copy` leaves for it.
template <class T, class Copy>
void walk(T& value, const Copy& copy) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        copy(&value, sizeof value);
    } else if constexpr (std::ranges::range<T>) {
        std::size_t size = value.size();
        walk(size, copy);
        value.resize(size);
        for (auto& item : value) {
            walk(item, copy);
        }
    } else {
        std::apply([&](auto&... fields) { (walk(fields, copy), ...); }, fields_of(value));
    }
}

template <class T>
nb::bytes get_state(T& value) {
    std::string state;
    walk(value, [&](const void* part, std::size_t size) { state.append(static_cast<const char*>(part), size); });
    return nb::bytes(state.data(), state.size());
}

template <class T>
void set_state(T* self, const nb::bytes& state) {
    std::string_view rest(state.c_str(), state.size());
    T value;
    walk(value, [&](void* part, std::size_t size) {
        if (rest.size() < size) {
            throw InvalidInput("the pickle is cut short, or comes from another version of tilefuse");
        }
        std::memcpy(part, rest.data(), size);
        rest.remove_prefix(size);
    });
    new (self) T(std::move(value));
}

}  // namespace tilefuse::python
