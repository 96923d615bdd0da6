// From a page of a tensor to its NoC address.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "api/debug/assert.h"
#include "api/kernel_thread_globals.h"
#include "api/tensor/page.h"
#include "api/tensor/tensor_accessor_args.h"
#include "api/tensor/tensor_binding_token.h"
#include "internal/dataflow/dataflow_api_addrgen.h"
#include "internal/tensor/dspec.h"

/// A sharded tensor. The interleaved one follows.
template <typename DSpecT>
struct TensorAccessor {
    using DSpec = DSpecT;
    static constexpr bool is_dram = DSpec::is_dram;

    struct PageMapping {
        size_t bank_id;
        size_t bank_page_offset;
    };

    template <size_t Cta, size_t Crta>
    TensorAccessor(const TensorAccessorArgs<Cta, Crta>& args, size_t address,
                   uint32_t page_bytes = TensorAccessorArgs<Cta, Crta>::AlignedPageSize)
        : bank_base_address(address), page_size(page_bytes), spec_(args) {}

    template <uint32_t Cta, uint32_t Address>
    TensorAccessor(tensor_accessor::TensorBindingToken<Cta, Address> token)
        : TensorAccessor(token.args, get_common_arg_val<uint32_t>(token.kAddressIndex)) {}

    constexpr const DSpec& dspec() const { return spec_; }
    constexpr uint32_t get_bank_base_address() const { return bank_base_address; }
    constexpr uint32_t get_aligned_page_size() const { return page_size; }

    TILEFUSE_API PageMapping get_bank_and_offset(uint32_t page_id) const {
        ASSERT(page_id < dspec().tensor_volume());
        typename DSpec::Shape coordinates{};
#pragma GCC unroll 8
        for (uint32_t axis = spec_.rank() - 1; axis > 0; --axis) {
            coordinates[axis] = page_id % spec_.tensor_shape()[axis];
            page_id /= spec_.tensor_shape()[axis];
        }
        coordinates[0] = page_id;
        return get_bank_and_offset(coordinates);
    }

    template <typename Coordinates, typename = decltype(std::declval<Coordinates>()[0])>
    TILEFUSE_API PageMapping get_bank_and_offset(const Coordinates& page_coord) const {
        uint32_t shard = 0;
        uint32_t slot = 0;
        const uint32_t rank = spec_.rank();
#pragma GCC unroll 8
        for (uint32_t axis = 0; axis < rank; ++axis) {
            shard += page_coord[axis] / spec_.shard_shape()[axis] * spec_.shard_grid_strides()[axis];
            slot += page_coord[axis] % spec_.shard_shape()[axis] * spec_.shard_strides()[axis];
        }
        return place_of(shard, slot);
    }

    TILEFUSE_API uint64_t get_noc_addr(uint32_t page_id, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return address_of(get_bank_and_offset(page_id), offset, noc);
    }

    template <typename Coordinates, typename = decltype(std::declval<Coordinates>()[0])>
    TILEFUSE_API uint64_t get_noc_addr(const Coordinates& page_coord, uint32_t offset = 0,
                                       uint8_t noc = noc_index) const {
        return address_of(get_bank_and_offset(page_coord), offset, noc);
    }

    TILEFUSE_API uint64_t get_shard_noc_addr(uint32_t shard_id, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return address_of(place_of(shard_id, 0), offset, noc);
    }

    template <typename Coordinates, typename = decltype(std::declval<Coordinates>()[0])>
    uint64_t get_shard_noc_addr(const Coordinates& shard_coord, uint32_t offset = 0, uint8_t noc = noc_index) const {
        uint32_t shard = 0;
        for (uint32_t axis = 0; axis < spec_.rank(); ++axis) {
            shard += shard_coord[axis] * spec_.shard_grid_strides()[axis];
        }
        return get_shard_noc_addr(shard, offset, noc);
    }

    bool is_local_bank(uint32_t virtual_x, uint32_t virtual_y, uint8_t /*noc*/ = noc_index) const {
        return tilefuse::noc::is_own_core(virtual_x, virtual_y);
    }
    bool is_local_addr(uint64_t noc_addr, uint8_t /*noc*/ = noc_index) const {
        return tilefuse::noc::is_own_address(noc_addr);
    }
    bool is_local_page(uint32_t page_id, uint8_t noc = noc_index) const {
        return is_local_addr(get_noc_addr(page_id, 0, noc));
    }
    bool is_local_shard(uint32_t shard_id, uint8_t noc = noc_index) const {
        return is_local_addr(get_shard_noc_addr(shard_id, 0, noc));
    }

    /// An end of 0 means the last page.
    tensor_accessor::Pages<TensorAccessor> pages(uint32_t start_page_id = 0, uint32_t end_page_id = 0,
                                                 uint8_t noc = noc_index) const {
        return {{this, noc}, start_page_id, end_page_id != 0 ? end_page_id : spec_.tensor_volume()};
    }
    tensor_accessor::Pages<TensorAccessor> strided_pages(uint8_t noc = noc_index) const { return pages(0, 0, noc); }

    tensor_accessor::ShardPages<TensorAccessor> shard_pages(uint32_t shard_id, uint32_t start_page_offset = 0,
                                                            uint32_t end_page_offset = 0,
                                                            uint8_t noc = noc_index) const {
        return {
            {this, shard_id, noc}, start_page_offset, end_page_offset != 0 ? end_page_offset : spec_.shard_volume()};
    }

    // Kernels from before the getters read these.
    const uint32_t bank_base_address;
    const uint32_t page_size;

private:
    TILEFUSE_API PageMapping place_of(uint32_t shard, uint32_t slot) const {
        if (spec_.resolve_shard_contiguous()) {
            const uint32_t per_bank = spec_.num_shards() / spec_.num_banks();
            return {shard / per_bank, shard % per_bank * spec_.shard_volume() + slot};
        }
        return {shard % spec_.num_banks(), shard / spec_.num_banks() * spec_.shard_volume() + slot};
    }

    TILEFUSE_API uint64_t address_of(PageMapping place, uint32_t offset, uint8_t noc) const {
        const uint32_t xy = spec_.packed_xy_coords()[place.bank_id];
        const uint32_t address = bank_base_address + place.bank_page_offset * page_size + offset;
        return is_dram ? get_noc_addr_from_bank_id<true>(xy >> 8, address, noc)
                       : ::get_noc_addr(xy >> 8, xy & 0xFF, address, noc);
    }

    DSpec spec_;
};

template <bool IsDram>
struct TensorAccessor<tensor_accessor::InterleavedSpec<IsDram>> : InterleavedAddrGen<IsDram> {
    using DSpec = tensor_accessor::InterleavedSpec<IsDram>;

    TILEFUSE_API TensorAccessor(DSpec, size_t address, uint32_t page_bytes = 0)
        : InterleavedAddrGen<IsDram>{address, page_bytes} {}

    template <size_t Cta, size_t Crta>
    TILEFUSE_API TensorAccessor(const TensorAccessorArgs<Cta, Crta>&, size_t address, uint32_t page_bytes)
        : TensorAccessor(DSpec{}, address, page_bytes) {}

    template <size_t Cta, size_t Crta>
    TILEFUSE_API TensorAccessor(const TensorAccessorArgs<Cta, Crta>& args, size_t address)
        : TensorAccessor(DSpec{}, address, args.get_aligned_page_size()) {}

    template <uint32_t Cta, uint32_t Address>
    TILEFUSE_API TensorAccessor(tensor_accessor::TensorBindingToken<Cta, Address> token)
        : TensorAccessor(token.args, get_common_arg_val<uint32_t>(token.kAddressIndex)) {}

    /// Lets code that a null check guards compile.
    explicit TensorAccessor(const tensor_accessor::NullTensorBindingToken&) : TensorAccessor(DSpec{}, 0) {}

    constexpr uint32_t get_bank_base_address() const { return this->bank_base_address; }
    /// The page size as it was given. Pages lie further apart if that is not aligned.
    constexpr uint32_t get_aligned_page_size() const { return this->page_size; }

    tensor_accessor::Pages<TensorAccessor> pages(uint32_t start_page_id, uint32_t end_page_id,
                                                 uint8_t noc = noc_index) const {
        return {{this, noc}, start_page_id, end_page_id};
    }
    tensor_accessor::Pages<TensorAccessor> strided_pages(uint32_t total_pages, uint8_t noc = noc_index) const {
        return pages(0, total_pages, noc);
    }
};

template <size_t Cta, size_t Crta>
TensorAccessor(const TensorAccessorArgs<Cta, Crta>&, size_t, uint32_t = 0)
    -> TensorAccessor<tensor_accessor::SpecFor<TensorAccessorArgs<Cta, Crta>>>;

template <uint32_t Cta, uint32_t Address>
TensorAccessor(tensor_accessor::TensorBindingToken<Cta, Address>)
    -> TensorAccessor<tensor_accessor::SpecFor<typename tensor_accessor::TensorBindingToken<Cta, Address>::args_t>>;

template <bool IsDram>
TensorAccessor(tensor_accessor::InterleavedSpec<IsDram>, size_t, uint32_t = 0)
    -> TensorAccessor<tensor_accessor::InterleavedSpec<IsDram>>;

TensorAccessor(const tensor_accessor::NullTensorBindingToken&)->TensorAccessor<tensor_accessor::InterleavedSpec<false>>;

/// One accessor for each of `args`, whose addresses are consecutive runtime arguments.
template <typename... Args>
auto make_tensor_accessor_tuple(const std::tuple<Args...>& args, uint32_t address_rt_arg_index_start) {
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
        return std::make_tuple(
            TensorAccessor(std::get<Index>(args), get_arg_val<uint32_t>(address_rt_arg_index_start + Index))...);
    }
    (std::index_sequence_for<Args...>());
}

/// Until 2026 the page sizes came apart from `args`, as consecutive compile-time arguments. They are the same sizes.
template <typename... Args>
auto make_tensor_accessor_tuple(const std::tuple<Args...>& args, uint32_t address_rt_arg_index_start,
                                uint32_t /*page_size_ct_arg_index_start*/) {
    return make_tensor_accessor_tuple(args, address_rt_arg_index_start);
}

template <typename... Tokens>
auto make_tensor_accessors(const std::tuple<Tokens...>& tokens) {
    return std::apply([](const auto&... token) { return std::make_tuple(TensorAccessor(token)...); }, tokens);
}

/// Refers to an accessor of any type, so that several can be indexed at run time.
class AbstractTensorAccessorWrapper {
public:
    AbstractTensorAccessorWrapper() = default;

    template <typename Accessor>
    AbstractTensorAccessorWrapper(const Accessor& accessor) : accessor_(&accessor), locate_(&locate<Accessor>) {}

    uint64_t get_noc_addr(uint32_t page_idx, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return locate_(accessor_, page_idx, offset, noc);
    }

private:
    template <typename Accessor>
    static uint64_t locate(const void* accessor, uint32_t page, uint32_t offset, uint8_t noc) {
        return static_cast<const Accessor*>(accessor)->get_noc_addr(page, offset, noc);
    }

    const void* accessor_ = nullptr;
    uint64_t (*locate_)(const void*, uint32_t, uint32_t, uint8_t) = nullptr;
};

template <typename... Accessors>
auto make_abstract_tensor_accessor_wrappers(const std::tuple<Accessors...>& accessors) {
    using Wrappers = std::array<AbstractTensorAccessorWrapper, sizeof...(Accessors)>;
    return std::apply([](const auto&... accessor) { return Wrappers{accessor...}; }, accessors);
}

template <typename Accessor>
struct PageView {
    const Accessor& accessor;

    explicit PageView(const Accessor& viewed) : accessor(viewed) {}
    uint64_t get_noc_addr(uint32_t page_id, uint32_t offset, uint8_t noc) const {
        return accessor.get_noc_addr(page_id, offset, noc);
    }
};

template <typename Accessor>
struct ShardView {
    const Accessor& accessor;

    explicit ShardView(const Accessor& viewed) : accessor(viewed) {}
    bool is_local_shard(uint32_t shard_id, uint8_t noc) const { return accessor.is_local_shard(shard_id, noc); }
    uint64_t get_noc_addr(uint32_t shard_id, uint32_t offset, uint8_t noc) const {
        return accessor.get_shard_noc_addr(shard_id, offset, noc);
    }
};
