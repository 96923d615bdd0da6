// Reading an input that comes in parts. `Args` is the struct of common arguments that the list of parts follows.
#pragma once

#include "ops/device/padding.h"
#include "ops/split_operand/contract.h"

namespace tilefuse::kernel {

namespace split = contract::split;

/// Calls `visit(index, part)` for each part, with the index as a type, as each part has an accessor type of its own.
template <class Args, uint32_t Parts, uint32_t Index = 0, class Visit>
inline void for_each_part(const Visit& visit) {
    if constexpr (Index < Parts) {
        visit(std::integral_constant<uint32_t, Index>{}, common_item<Args, split::Part>(Index));
        for_each_part<Args, Parts, Index + 1>(visit);
    }
}

/// Starts reading `rows` by `columns` tiles of a source.
template <class Accessor>
inline void start_reading(const Accessor& tensor, split::Source source, Span rows, Span columns, Landing landing) {
    for (uint32_t row = rows.first; row < rows.end(); ++row, landing.address += landing.tile_bytes) {
        uint32_t address = landing.address;
        const uint32_t first_page = source.page(row, columns.first);
        for (uint32_t page = first_page; page < first_page + columns.count; ++page) {
            noc_async_read(tensor.get_noc_addr(page), address, landing.tile_bytes);
            address += landing.k_stride_bytes;
        }
    }
}

/// If the tiles `k` that have landed end their part, zeroes its padding. A zero weight would not be enough: the padding
/// would still set a block's exponent.
inline void clear_padding(const split::Part& part, uint32_t rows, Span k, Landing landing) {
    if (k.count == 0 || k.end() != part.k.end() || part.last_columns == kTileSide) {
        return;
    }
    const uint32_t last = landing.address + (k.count - 1) * landing.k_stride_bytes;
    for (uint32_t row = 0; row < rows; ++row) {
        clear_columns(last + row * landing.tile_bytes, landing.tile_bytes, part.last_columns);
    }
}

/// Reserves a run's room in the buffer of `source`.
inline Landing reserve_run(split::Source source, uint32_t rows) {
    cb_reserve_back(source.buffer, split::kRunTiles);
    const uint32_t tile_bytes = get_local_cb_interface(source.buffer).fifo_page_size;
    return {get_write_ptr(source.buffer), tile_bytes, rows * tile_bytes};
}

/// Sends compute the runs from which it builds one strip.
template <class Args, uint32_t Parts>
inline void read_runs(Span rows, Span strip_k) {
    for_each_part<Args, Parts>([&](auto index, const split::Part& part) {
        constexpr uint32_t kPart = decltype(index)::value;
        split::for_each_run(part, rows.count, strip_k, [&](Span k) {
            const auto start = [&](const auto& accessor, split::Source source) {
                const Landing landing = reserve_run(source, rows.count);
                start_reading(accessor, source, rows, {k.first - part.k.first, k.count}, landing);
                return landing;
            };
            const auto finish = [&](split::Source source, Landing landing) {
                clear_padding(part, rows.count, k, landing);
                cb_push_back(source.buffer, split::kRunTiles);
            };
            const Landing x = start(tensor<split::slot_of_part(kPart)>(), part.x);
            const Landing skip = part.has_skip() ? start(tensor<split::slot_of_skip(kPart)>(), part.skip) : x;
            noc_async_read_barrier();
            finish(part.x, x);
            if (part.has_skip()) {
                finish(part.skip, skip);
            }
        });
    });
}

}  // namespace tilefuse::kernel
