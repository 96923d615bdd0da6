// The end of a panel whose rows are panes.
#pragma once

#include "ops/matmul/kernels/results.h"
#include "ops/panes/kernels/outputs.h"

namespace tilefuse::kernel {

/// As `write_results`. A piece's residual is on its way while the piece before it is written.
template <class Mover, uint32_t Room = matmul::kOutputRoom>
inline void write_panes(const matmul::Args& args, const panes::Grid& grid, const matmul::Step& step) {
    if (!step.is_last) {
        return;
    }
    const auto outputs_of = [&](const matmul::Piece& piece, uint32_t room) {
        return panes::Outputs(
            grid, get_write_ptr(Room) + room * args.columns.strip * grid.room.bytes, piece.rows.first,
            {args.row_pages, {step.batch * args.output_batch_step + piece.columns.first, piece.columns.count}});
    };
    const auto write = [&](const matmul::Piece& piece) __attribute__((noinline)) {
        cb_wait_front(matmul::kResults, args.piece_tiles());
        if (!step.is_spare) {
            await_writes(args);
            outputs_of(piece, 0).write(get_read_ptr(matmul::kResults), tensor<matmul::kOutputSlot>());
        }
        cb_pop_front(matmul::kResults, args.piece_tiles());
    };
    matmul::Piece unwritten{};
    matmul::for_each_own_piece<Mover::kDuties.has_slices>(args, step, get_absolute_logical_y(),
                                                          [&](const matmul::Piece& piece) {
                                                              if (!Mover::kDuties.has_residual) {
                                                                  return write(piece);
                                                              }
                                                              const panes::Outputs residual = outputs_of(piece, 1);
                                                              residual.start_reading(tensor<matmul::kResidualSlot>());
                                                              if (unwritten.rows.count > 0) {
                                                                  write(unwritten);
                                                              }
                                                              cb_reserve_back(matmul::kResidual, args.piece_tiles());
                                                              residual.finish_reading(get_write_ptr(matmul::kResidual));
                                                              cb_push_back(matmul::kResidual, args.piece_tiles());
                                                              unwritten = piece;
                                                          });
    if (unwritten.rows.count > 0) {
        write(unwritten);
    }
}

}  // namespace tilefuse::kernel
