// Where K is cut into slices: takes each piece's sums to the core that finishes it. See contract.h.
#pragma once

#include "ops/device/dataflow.h"
#include "ops/matmul/contract.h"

namespace tilefuse::kernel {

/// Returns once the sums of this core's own pieces have been pushed. Their buffer is written only once, so nobody has
/// to ask for room.
template <uint32_t Gathered = contract::matmul::kGathered>
[[gnu::noinline]] void exchange_sums(const contract::matmul::Args& args, const contract::matmul::Step& step) {
    using namespace contract::matmul;
    const uint32_t x = get_absolute_logical_x();
    const uint32_t y = get_absolute_logical_y();
    const uint32_t piece_bytes = args.piece_tiles() * get_tile_size(Gathered);
    const uint32_t arrived = get_semaphore(kSumsArrived);
    cb_reserve_back(Gathered, args.gathered_tiles());
    uint32_t pieces = 0;
    for_each_piece(args, step, [&](const Piece& piece) {
        const uint32_t round = pieces / args.slices;
        const uint32_t address = get_write_ptr(Gathered) + (round * args.slices + y) * piece_bytes;
        cb_wait_front(kPartialSums, (pieces + 1) * args.piece_tiles());
        noc_async_write(get_read_ptr(kPartialSums) + pieces * piece_bytes,
                        address_on(x, pieces - round * args.slices, address),
                        piece.rows.count * args.depth * piece.columns.count * get_tile_size(Gathered));
        ++pieces;
    });
    noc_async_write_barrier();
    for (uint32_t owner = 0; owner < least(pieces, args.slices); ++owner) {
        noc_semaphore_inc(address_on(x, owner, arrived), 1);
    }
    cb_pop_front(kPartialSums, pieces * args.piece_tiles());
    noc_semaphore_wait_min(l1_pointer(arrived), y < pieces ? args.slices : 0);
    cb_push_back(Gathered, args.gathered_tiles());
    noc_async_atomic_barrier();
}

}  // namespace tilefuse::kernel
