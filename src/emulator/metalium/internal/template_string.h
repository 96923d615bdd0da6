#pragma once

#include <cstddef>

namespace internal {

/// A string literal as a template argument, as in `dfb::get_token_if_present<"bias">()`.
struct TemplateString {
    char value[65] = {};

    template <std::size_t Size>
    constexpr TemplateString(const char (&text)[Size]) {
        for (std::size_t index = 0; index < Size; ++index) {
            value[index] = text[index];
        }
    }

    constexpr bool operator==(const TemplateString&) const = default;
};

}  // namespace internal
