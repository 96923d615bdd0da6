// Paths, source lines and whatever else users' kernels bring along: bytes that need not be UTF-8, or fit for a
// terminal.
#pragma once

#include <string>
#include <string_view>

#include "bindings.h"

namespace tilefuse::python {

/// With stray bytes and control characters escaped, but for the ends of lines and tabs.
inline nb::str shown(std::string_view text) {
    const nb::object printable = nb::module_::import_("tilefuse.text").attr("printable");
    return nb::cast<nb::str>(printable(nb::bytes(text.data(), text.size()), "\n\t"));
}

/// The getter of a field that is for people to read.
template <class Owner>
auto shown(std::string Owner::*field) {
    return [field](const Owner& owner) { return shown(owner.*field); };
}

// These two carry any bytes there and back, as Python does in the names of files.

inline std::string bytes_of(const nb::str& text) {
    const auto bytes = nb::cast<nb::bytes>(text.attr("encode")("utf-8", "surrogateescape"));
    return {bytes.c_str(), bytes.size()};
}

inline nb::str str_of(std::string_view bytes) {
    return nb::cast<nb::str>(nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "surrogateescape"));
}

}  // namespace tilefuse::python
