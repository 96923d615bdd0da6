// Tensors, their pages and their shards as endpoints of a Noc.
#pragma once

#include <cstdint>

#include "api/dataflow/noc.h"
#include "api/tensor/tensor_accessor.h"
#include "internal/dataflow/endpoint_traits.h"

namespace tilefuse::noc {

struct PageArgs {
    uint32_t page_id{};
    uint32_t offset_bytes{};
};

struct ShardArgs {
    uint32_t shard_id{};
    uint32_t offset_bytes{};
};

struct PagedTraits : RemoteTraits<PagedTraits, PageArgs> {
    template <typename Accessor>
    TILEFUSE_API static uint64_t locate(const Accessor& accessor, const PageArgs& args, uint8_t noc) {
        return accessor.get_noc_addr(args.page_id, args.offset_bytes, noc);
    }
};

}  // namespace tilefuse::noc

template <typename DSpec>
struct noc_traits_t<TensorAccessor<DSpec>> : tilefuse::noc::PagedTraits {};

template <typename Accessor>
struct noc_traits_t<PageView<Accessor>> : tilefuse::noc::PagedTraits {};

template <>
struct noc_traits_t<AbstractTensorAccessorWrapper> : tilefuse::noc::PagedTraits {};

template <typename Accessor>
struct noc_traits_t<ShardView<Accessor>>
    : tilefuse::noc::RemoteTraits<noc_traits_t<ShardView<Accessor>>, tilefuse::noc::ShardArgs> {
    static uint64_t locate(const ShardView<Accessor>& view, const tilefuse::noc::ShardArgs& args, uint8_t noc) {
        return view.get_noc_addr(args.shard_id, args.offset_bytes, noc);
    }
};

template <>
struct noc_traits_t<tensor_accessor::Page>
    : tilefuse::noc::RemoteTraits<noc_traits_t<tensor_accessor::Page>, DataflowBufferArgs> {
    static uint64_t locate(const tensor_accessor::Page& page, const DataflowBufferArgs& args, uint8_t) {
        return page.noc_addr() + args.offset_bytes;
    }
};
