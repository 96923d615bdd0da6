// Dense row-major arrays on the host, to and from a tensor's pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tilefuse/core/backend.h"
#include "tilefuse/core/tensor.h"

namespace tilefuse {

/// Element types on the host: `float` for the floating formats, and for each integer format its own type
/// (`std::uint8_t`, `std::uint16_t`, `std::uint32_t`, `std::int32_t`). Any other pairing is an InvalidInput.
///
/// Turns `spec.element_count()` values into pages. Floats round to nearest, ties to even. Padding takes `pad_value`,
/// or poison if there is none (zero in a block format, whose padding shares exponents with real values).
template <class T>
std::vector<std::byte> to_pages(const TensorSpec& spec, std::span<const T> values, std::optional<T> pad_value = {});

/// The reverse, exact, without the padding.
template <class T>
void from_pages(const TensorSpec& spec, std::span<const std::byte> pages, std::span<T> values);

template <class T>
Tensor upload(Backend& backend, const TensorSpec& spec, std::span<const T> values, std::optional<T> pad_value = {}) {
    Tensor tensor = backend.allocate(spec);
    backend.write(tensor, to_pages<T>(spec, values, pad_value));
    return tensor;
}

template <class T>
std::vector<T> download(const Tensor& tensor) {
    std::vector<std::byte> pages(tensor.spec().packed_bytes());
    tensor.backend().read(tensor, pages);
    std::vector<T> values(tensor.spec().element_count());
    from_pages<T>(tensor.spec(), pages, values);
    return values;
}

}  // namespace tilefuse
