// What the areas of tilefuse._core share. An area is a file NAME.cpp that defines `void bind_NAME(nb::module_&)`.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "gil.h"

namespace tilefuse::python {

using nb::literals::operator""_a;

/// For every call that can launch, compile or wait for a backend.
using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

/// An argument that takes a dense array of the host.
template <class T>
using DenseArray = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

/// A NumPy array that takes over `values`, with no copy. Needs the GIL.
template <class T, class Stored = T>
nb::ndarray<nb::numpy, T> to_numpy(std::vector<Stored> values, const std::vector<std::size_t>& shape) {
    static_assert(sizeof(T) == sizeof(Stored));
    auto* owned = new std::vector<Stored>(std::move(values));
    const nb::capsule owner(owned, [](void* pointer) noexcept { delete static_cast<std::vector<Stored>*>(pointer); });
    return {owned->data(), shape.size(), shape.data(), owner};
}

}  // namespace tilefuse::python
