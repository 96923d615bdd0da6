// This core's shard of a tensor in L1.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "api/core_local_mem.h"
#include "api/tensor/tensor_binding_token.h"

template <typename T>
class LocalTensorAccessor {
public:
    explicit LocalTensorAccessor(uint32_t bank_base_address) : start_(uintptr_t{bank_base_address}) {}
    explicit LocalTensorAccessor(const tensor_accessor::NullTensorBindingToken&) : LocalTensorAccessor(uint32_t{0}) {}

    template <uint32_t Cta, uint32_t Address>
    explicit LocalTensorAccessor(tensor_accessor::TensorBindingToken<Cta, Address> token)
        : LocalTensorAccessor(get_common_arg_val<uint32_t>(token.kAddressIndex)) {
        static_assert(!decltype(token)::args_t::is_dram, "a tensor in DRAM has no local shard");
    }

    T& operator[](uint32_t index) const { return start_[index]; }
    uint32_t get_bank_base_address() const { return start_.get_address(); }
    CoreLocalMem<T> local_mem() const { return start_; }

    [[nodiscard]] auto scoped_lock(uint32_t /*offset*/, uint32_t num_elements) const {
        return start_.scoped_lock(num_elements);
    }

private:
    CoreLocalMem<T> start_;
};

template <typename T, typename... Tokens>
auto make_local_tensor_accessors(const std::tuple<Tokens...>& tokens) {
    using Accessors = std::array<LocalTensorAccessor<T>, sizeof...(Tokens)>;
    return std::apply([](const auto&... token) { return Accessors{LocalTensorAccessor<T>(token)...}; }, tokens);
}

#ifndef COMPILE_FOR_TRISC
template <typename T>
struct noc_traits_t<LocalTensorAccessor<T>> : tilefuse::noc::LocalTraits<noc_traits_t<LocalTensorAccessor<T>>> {
    static uint32_t read_address(const LocalTensorAccessor<T>& shard) { return shard.get_bank_base_address(); }
    static uint32_t write_address(const LocalTensorAccessor<T>& shard) { return shard.get_bank_base_address(); }
};
#endif
