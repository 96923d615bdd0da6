// A kernel's private region of L1, as in `Scratchpad<uint32_t>(scratch::table)`.
#pragma once

#include <cstdint>
#include <type_traits>

#include "api/core_local_mem.h"
#include "api/debug/assert.h"
#include "experimental/kernel_args.h"
#include "internal/llk_metadata.h"
#include "tensix_types.h"

/// The region's address is the common runtime argument at index `crta_offset`.
struct ScratchpadBindingToken {
    constexpr explicit ScratchpadBindingToken(uint32_t crta_offset, uint32_t size_in_bytes,
                                              binding_details::LLKMetadata llk = {})
        : address_index(crta_offset), bytes(size_in_bytes), format(static_cast<DataFormat>(llk.format)) {}

    uint32_t address_index;
    uint32_t bytes;
    DataFormat format;
};

template <typename T>
class Scratchpad {
public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using size_type = uint32_t;
    using pointer = CoreLocalMem<T>;
    using iterator = pointer;

    TILEFUSE_API explicit Scratchpad(const ScratchpadBindingToken& token)
        : start_(get_common_arg_val<uintptr_t>(token.address_index)), bytes_(token.bytes), format_(token.format) {}

    TILEFUSE_API T& operator[](uint32_t index) const {
        ASSERT(index < size());
        return start_[index];
    }

    uint32_t size() const { return bytes_ / sizeof(T); }
    uint32_t size_in_bytes() const { return bytes_; }
    uint32_t get_base_address() const { return start_.get_address(); }
    constexpr DataFormat get_dataformat() const { return format_; }
    pointer local_mem() const { return start_; }
    iterator begin() const { return start_; }
    iterator end() const { return start_ + size(); }

    [[nodiscard]] auto scoped_lock(uint32_t /*offset*/, uint32_t num_elements) const {
        return start_.scoped_lock(num_elements);
    }

private:
    pointer start_;
    uint32_t bytes_;
    DataFormat format_;
};

#ifndef COMPILE_FOR_TRISC
template <typename T>
struct noc_traits_t<Scratchpad<T>> : tilefuse::noc::LocalTraits<noc_traits_t<Scratchpad<T>>> {
    static uint32_t read_address(const Scratchpad<T>& scratchpad) { return scratchpad.get_base_address(); }
    static uint32_t write_address(const Scratchpad<T>& scratchpad) { return scratchpad.get_base_address(); }
};
#endif
