// The end of a panel, and the loop that both operands' kernels are.
#pragma once

#include "ops/matmul/kernels/feed.h"
#include "ops/matmul/kernels/slices.h"

namespace tilefuse::kernel {

/// Calls `visit(NoC address, address, bytes)` for the tiles of a piece, which lies in `Buffer` from `address` on, in
/// the tensor in `Slot`. Those of a row go together if they do in a shard.
template <uint32_t Slot, uint32_t Buffer, class Visit>
inline void for_each_transfer(const matmul::Args& args, const matmul::Step& step, const matmul::Piece& piece,
                              uint32_t address, const Visit& visit) {
    constexpr uint32_t kTileBytes = get_tile_size(Buffer);
    const auto pages = tensor<Slot>();
    const uint32_t run = has_whole_rows(pages, args.row_pages) && args.joins_stack == 0 ? piece.columns.count : 1;
    const uint32_t first_page = step.batch * args.output_batch_step;
    for (uint32_t place = piece.rows.first; place < piece.rows.end(); ++place) {
        const uint32_t row_page = first_page + args.order.run_at({place, 1}).first * args.row_pages;
        for (uint32_t column = piece.columns.first; column < piece.columns.end(); column += run) {
            visit(pages.get_noc_addr(row_page + args.page_of(column, args.rows.tiles)), address, run * kTileBytes);
            address += run * kTileBytes;
        }
    }
}

inline void start_residual(const matmul::Args& args, const matmul::Step& step, const matmul::Piece& piece,
                           uint32_t first_address) {
    for_each_transfer<matmul::kResidualSlot, matmul::kResidual>(
        args, step, piece, first_address,
        [](uint64_t there, uint32_t here, uint32_t bytes) { noc_async_read(there, here, bytes); });
}

/// Until their source may be overwritten, at least.
inline void await_writes(const matmul::Args& args) {
    if (args.paces_writes) {
        noc_async_write_barrier();
    } else {
        noc_async_writes_flushed();
    }
}

[[gnu::noinline]] inline void write_piece(const matmul::Args& args, const matmul::Step& step,
                                          const matmul::Piece& piece) {
    cb_wait_front(matmul::kResults, args.piece_tiles());
    if (!step.is_spare) {
        for_each_transfer<matmul::kOutputSlot, matmul::kResults>(
            args, step, piece, get_read_ptr(matmul::kResults),
            [](uint64_t there, uint32_t here, uint32_t bytes) { noc_async_write(here, there, bytes); });
    }
    await_writes(args);
    cb_pop_front(matmul::kResults, args.piece_tiles());
}

/// Writes the results, if the step is a panel's last. The residual is read one piece ahead of them.
template <class Mover>
inline void write_results(const matmul::Args& args, const matmul::Step& step) {
    if (!step.is_last) {
        return;
    }
    matmul::Piece unwritten{};
    matmul::for_each_own_piece<Mover::kDuties.has_slices>(
        args, step, get_absolute_logical_y(), [&](const matmul::Piece& piece) {
            if (Mover::kDuties.has_residual) {
                cb_reserve_back(matmul::kResidual, args.piece_tiles());
                start_residual(args, step, piece, get_write_ptr(matmul::kResidual));
                noc_async_read_barrier();
                cb_push_back(matmul::kResidual, args.piece_tiles());
            }
            if (unwritten.rows.count > 0) {
                write_piece(args, step, unwritten);
            }
            unwritten = piece;
        });
    if (unwritten.rows.count > 0) {
        write_piece(args, step, unwritten);
    }
}

/// The whole of an operand's kernel. `deliver_step(step)` passes the step's strips to `feed`. The held operand's
/// processor has nothing else to do while compute works, so in `end_step(step)` it writes the output.
template <class Mover, class DeliverStep, class EndStep>
inline void move_operand(const matmul::Args& args, Feed& feed, const DeliverStep& deliver_step,
                         const EndStep& end_step) {
    matmul::for_each_step(args, get_absolute_logical_x() - args.left, get_absolute_logical_y(),
                          [&](const matmul::Step& step) {
                              deliver_step(step);
                              if constexpr (Mover::kDuties.is_held) {
                                  feed.end_group();
                                  if constexpr (Mover::kDuties.has_slices) {
                                      exchange_sums(args, step);
                                  }
                                  end_step(step);
                              }
                          });
    feed.close();
    if constexpr (Mover::kDuties.is_held) {
        noc_async_write_barrier();
    }
}

}  // namespace tilefuse::kernel
