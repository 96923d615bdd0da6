// An operation's options, to and from Python: None, a number, a list of them, a word, a format or a memory config.
#pragma once

#include <nanobind/stl/map.h>
#include <nanobind/stl/variant.h>

#include <algorithm>

#include "bindings.h"
#include "tilefuse/ops/catalogue.h"

namespace tilefuse::python {

using PythonOption = std::optional<std::variant<double, std::string, std::vector<double>, DataFormat, MemoryConfig>>;
using PythonOptions = std::map<std::string, PythonOption>;

inline ops::Options options_from(const PythonOptions& options) {
    ops::Options result;
    for (const auto& [name, option] : options) {
        result[name] =
            option ? std::visit([](const auto& value) { return ops::Option(value); }, *option) : ops::Option();
    }
    return result;
}

/// A copy of the values.
inline ops::Array array_from(const DenseArray<const float>& array) {
    Shape shape;
    for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
        shape.push_back(static_cast<std::uint32_t>(std::min<std::size_t>(array.shape(axis), UINT32_MAX)));
    }
    return {std::move(shape), ops::Array::Values(array.data(), array.data() + array.size())};
}

}  // namespace tilefuse::python
