// How a kernel with named bindings refers to a buffer, as in `DataflowBuffer(dfb::input)`.
#pragma once

#include <cstdint>

#include "internal/llk_metadata.h"

namespace dfb {

/// Only later chips tell these apart.
enum AccessPattern : uint8_t { STRIDED, ALL, BLOCKED, UNKNOWN };

}  // namespace dfb

template <dfb::AccessPattern Producer = dfb::UNKNOWN, dfb::AccessPattern Consumer = dfb::UNKNOWN>
struct DFBBindingToken {
    constexpr explicit DFBBindingToken(uint16_t id, binding_details::LLKMetadata = {}) : id_(id) {}
    constexpr operator uint32_t() const { return id_; }

private:
    uint16_t id_;
};
