// Reading the segments that the host has listed. See contract.h.
#pragma once

#include "ops/device/dataflow.h"
#include "ops/pick/contract.h"

namespace tilefuse::kernel {

template <uint32_t Slot, uint32_t Sources>
inline uint64_t address_in_source(uint32_t source, uint32_t page, uint32_t offset) {
    if constexpr (Sources > 1) {
        if (source > 0) {
            return address_in_source<Slot + 1, Sources - 1>(source - 1, page, offset);
        }
    }
    return tensor<Slot>().get_noc_addr(page, offset);
}

/// Starts the `count` Reads at `list`, from the tensors in `Slot` and after it. They land one after the other.
template <uint32_t Slot, uint32_t Sources>
inline void start_reading_segments(uint32_t list, uint32_t count, uint32_t room) {
    using namespace contract::pick;
    for (const volatile tt_l1_ptr Read *read = l1_pointer<Read>(list), *end = read + count; read != end; ++read) {
        const Read own{read->page, read->source, read->first, read->count};
        noc_async_read(address_in_source<Slot, Sources>(own.source, own.page, own.first * kSegmentBytes), room,
                       own.count * kSegmentBytes);
        room += own.count * kSegmentBytes;
    }
}

}  // namespace tilefuse::kernel
