// How a kernel with named bindings refers to a tensor, as in `TensorAccessor(tensor::input)`.
#pragma once

#include <cstdint>

#include "api/tensor/tensor_accessor_args.h"
#include "internal/llk_metadata.h"

namespace tensor_accessor {

/// The tensor's address is the common runtime argument at byte `ADDR_CRTA_OFFSET`. Its other runtime words follow.
template <uint32_t CTA_OFFSET, uint32_t ADDR_CRTA_OFFSET>
struct TensorBindingToken {
    static constexpr uint32_t addr_crta_offset = ADDR_CRTA_OFFSET;
    static constexpr uint32_t kAddressIndex = ADDR_CRTA_OFFSET / sizeof(uint32_t);
    using args_t = TensorAccessorArgs<CTA_OFFSET, kAddressIndex + 1>;
    static constexpr args_t args{};

    constexpr explicit TensorBindingToken(binding_details::LLKMetadata) {}
};

/// What a pointer to an absent binding points to. None is ever made.
struct NullTensorBindingToken {
    NullTensorBindingToken() = delete;
};

}  // namespace tensor_accessor
