// Multiplies each pair of strips into an fp32 DEST. See contract.h.
//
// The bias is one more product: a tile of ones times a tile with its terms. With several blocks of K, the packer adds
// each block to the sums in L1, and the last block starts from those sums, so that the epilogue finds them in DEST.
#include "ops/elementwise/kernels/evaluate.h"
#include "ops/matmul/kernels/normalise.h"
#include "ops/split_operand/kernels/build_strip.h"

using namespace tilefuse::kernel;
namespace matmul = tilefuse::contract::matmul;
namespace panes = tilefuse::contract::panes;
using matmul::kLeft;
using matmul::kPartialSums;
using matmul::kRight;

constexpr auto kConstants = constants<matmul::ComputeConstants>();
constexpr bool kBuildsTerms = kConstants.builds_terms != 0;
constexpr bool kNormalises = kConstants.norm == matmul::Norm::Own;
constexpr bool kHasSlices = kConstants.has_slices != 0;
constexpr uint32_t kLeftTerms = kConstants.parts.terms;
constexpr uint32_t kRightTerms = kConstants.right.terms;
constexpr uint32_t kTapColumns = kConstants.tap_columns;
/// What a tile of the left operand takes of its buffer, and one of the ones of theirs.
constexpr uint32_t kLeftPages = kTapColumns > 0 ? panes::kTilePages : 1;
constexpr uint32_t kScalarsAt = sizeof(matmul::Args) + kConstants.parts.parts * sizeof(split::Part);

struct Epilogue {
    static constexpr auto kRoutine = kConstants.epilogue;
    static constexpr bool kFp32 = kConstants.fp32_results != 0;
};

class Multiplier {
public:
    explicit Multiplier(const matmul::Args& args) : args_(args), k_stage_(args.k_stage) {
        if constexpr (kTapColumns > 0) {
            taps_ = common_args_at<panes::Taps>(kScalarsAt + sizeof(Scalars));
        }
    }

    void run(const matmul::Step& step) {
        const bool holds_left = args_.holds_left != 0;
        const matmul::Side& held = holds_left ? args_.rows : args_.columns;
        const matmul::Side& streamed = holds_left ? args_.columns : args_.rows;
        const uint32_t held_buffer = holds_left ? kLeft : kRight;
        const uint32_t streamed_buffer = holds_left ? kRight : kLeft;

        if (step.is_first && !step.is_last) {
            cb_reserve_back(kPartialSums, args_.sum_tiles);
        } else if (step.is_last && !step.is_first) {
            cb_push_back(kPartialSums, args_.sum_tiles);
            cb_wait_front(kPartialSums, args_.sum_tiles);
        }
        if constexpr (kConstants.norm == matmul::Norm::Senders) {
            normalise_for_team(step.rows.count);
        }
        uint32_t first_sum = 0;
        matmul::for_each_piece(args_, step, [&](const matmul::Piece& piece) {
            if constexpr (kBuildsTerms) {
                if (piece.held_strip == 0) {
                    build_strip<matmul::Args, kConstants.parts.parts, kLeftTerms>(kLeft, piece.rows.count, step.k,
                                                                                  args_.rows.slot_tiles);
                }
            }
            if (kNormalises && piece.held_strip == 0) {
                normalise_strip<kLeft>(args_);
            }
            const uint32_t held_tile = piece.held_strip * held.slot_tiles;
            const Span sums{first_sum, rows_of(piece) * piece.columns.count};
            make_piece(step, piece, sums, holds_left ? held_tile : 0, holds_left ? 0 : held_tile);
            first_sum = sums.end();
            if (piece.ends_streamed_strip) {
                k_stage_ = args_.k_block;
                cb_pop_front(streamed_buffer, streamed.slot_tiles);
            }
        });
        // A short panel's group ends in empty slots.
        if ((holds_left ? step.rows : step.columns).count <= (held.group - 1) * held.strip) {
            cb_wait_front(held_buffer, held.group * held.slot_tiles);
        }
        cb_pop_front(held_buffer, held.group * held.slot_tiles);
        if (step.is_last && !step.is_first) {
            cb_pop_front(kPartialSums, args_.sum_tiles);
        }
        if constexpr (kHasSlices) {
            finish_own_pieces(step);
        }
    }

private:
    uint32_t rows_of(const matmul::Piece& piece) const { return kTapColumns > 0 ? args_.depth : piece.rows.count; }

    /// The first strip comes only after the last step's results have been written, so the pack thread has left the
    /// SFPU.
    void normalise_for_team(uint32_t strips) {
        const uint32_t x = get_absolute_logical_x() - args_.left;
        const uint32_t y = get_absolute_logical_y();
        const matmul::Seat seat = matmul::seat_in(args_.rows.team, args_.width, args_.height, x, y);
        for (; strips > 0; --strips) {
            if (matmul::sender_of(args_.rows.team, seat, x, y, left_strips_++) == seat.index) {
                normalise_strip<matmul::kNormalised>(args_);
            }
        }
    }

    void make_piece(const matmul::Step& step, const matmul::Piece& piece, Span sums, uint32_t left_tile,
                    uint32_t right_tile) const {
        const Section dest;
        if (step.is_last && !step.is_first) {
            dest.load(kPartialSums, sums);
        }
        multiply(dest, step, piece, left_tile, right_tile);
        if constexpr (kHasSlices) {
            dest.finish({0, sums.count}, kPartialSums, args_.piece_tiles());
        } else if (step.is_last) {
            finish_piece(dest, sums.count);
        } else {
            dest.hand_over();
            dest.pack_at({0, sums.count}, {kPartialSums, sums.first}, {/*adds=*/!step.is_first});
        }
    }

    /// The matrix unit cuts each slice's sums to TF32, which is far finer than the result's bf16.
    void finish_own_pieces(const matmul::Step& step) const {
        const uint32_t piece_tiles = args_.piece_tiles();
        cb_wait_front(matmul::kGathered, args_.gathered_tiles());
        uint32_t first = 0;
        matmul::for_each_own_piece<true>(args_, step, get_absolute_logical_y(), [&](const matmul::Piece& piece) {
            const uint32_t tiles = rows_of(piece) * piece.columns.count;
            const Section dest;
            if (args_.slices % 2 != 0) {
                dest.load(matmul::kGathered, {first, tiles});
            }
            for (uint32_t slice = args_.slices % 2; slice < args_.slices; slice += 2) {
                for (uint32_t slot = 0, tile = first + slice * piece_tiles; slot < tiles; ++slot, ++tile) {
                    dest[slot].add_sum({matmul::kGathered, tile}, {matmul::kGathered, tile + piece_tiles});
                }
            }
            first += args_.slices * piece_tiles;
            finish_piece(dest, tiles);
        });
        cb_pop_front(matmul::kGathered, args_.gathered_tiles());
    }

    void finish_piece(const Section& dest, uint32_t tiles) const {
        const auto scalars = common_args_at<Scalars>(kScalarsAt);
        const auto add_residual = [&](uint32_t first_slot) {
            cb_wait_front(matmul::kResidual, args_.piece_tiles());
            for (uint32_t tile = 0; tile < tiles; ++tile) {
                dest[first_slot + tile].add_sum({matmul::kResidual, tile}, {matmul::kZeros});
            }
            cb_pop_front(matmul::kResidual, args_.piece_tiles());
        };
        if constexpr (kConstants.residual == matmul::Residual::Last) {
            Evaluator<Epilogue>::finish_adding(dest, tiles, scalars, matmul::kResults, args_.piece_tiles(),
                                               add_residual);
            return;
        } else if constexpr (kConstants.residual == matmul::Residual::First) {
            add_residual(0);
        }
        Evaluator<Epilogue>::finish_epilogue<kBuildsTerms || kNormalises>(dest, tiles, scalars, matmul::kResults,
                                                                          args_.piece_tiles());
    }

    void multiply(const Section& dest, const matmul::Step& step, const matmul::Piece& piece, uint32_t left_tile,
                  uint32_t right_tile) const {
        const uint32_t rows = rows_of(piece);
        const uint32_t columns = piece.columns.count;
        const uint32_t k_pages = kTapColumns > 0 ? taps_.pages : kLeftTerms * rows;
        const Products products =
            dest.products(kLeft, kRight, rows, columns, kConstants.right.is_transposed != 0, kLeftPages);
        const auto add_taps = [&]() __attribute__((always_inline)) {
            for (uint32_t row = 0; row * kTapColumns < kRightTerms; ++row) {
                uint32_t page = left_tile + taps_.rows[row];
                for (uint32_t tap = 0; tap < kTapColumns; ++tap, page += taps_.column_step) {
                    products.add({kLeft, page}, right_tile + (row * kTapColumns + tap) * columns);
                }
            }
        };
        const auto add_terms = [&]() __attribute__((always_inline)) {
            for (uint32_t left_term = 0; left_term < kLeftTerms; ++left_term) {
                for (uint32_t term = 0; matmul::multiplies(left_term, term, kRightTerms); ++term) {
                    products.add({kLeft, left_tile + left_term * rows}, right_tile + term * columns);
                }
            }
        };
        // Moves both tiles on by `k_tiles` of K.
        const auto add_products = [&](uint32_t k_tiles) __attribute__((always_inline)) {
            for (const uint32_t end = left_tile + k_tiles * k_pages; left_tile != end;
                 left_tile += k_pages, right_tile += kRightTerms * columns) {
                kTapColumns > 0 ? add_taps() : add_terms();
            }
        };
        const uint32_t left_slot_end = left_tile + args_.rows.slot_tiles;
        const uint32_t right_slot_end = right_tile + args_.columns.slot_tiles;
        uint32_t k_left = step.k.count;
        for (; k_left > k_stage_; k_left -= k_stage_) {
            cb_wait_front(kLeft, left_tile + k_stage_ * k_pages);
            cb_wait_front(kRight, right_tile + k_stage_ * kRightTerms * columns);
            add_products(k_stage_);
        }
        cb_wait_front(kLeft, left_slot_end);
        cb_wait_front(kRight, right_slot_end);
        add_products(k_left);
        if (step.k.first == 0 && args_.has_bias) {
            products.add({matmul::kOnes}, right_tile);
        } else if (step.is_first && args_.has_left_bias) {
            products.add({kLeft, left_tile}, Tile{matmul::kOnes});
        }
    }

    const matmul::Args& args_;
    uint32_t k_stage_;  // all of a block, once the opening strips are over
    uint32_t left_strips_ = 0;
    panes::Taps taps_;
};

void kernel_main() {
    const auto args = common_args<matmul::Args>();
    start_compute(kLeft, matmul::kOnes);
    if (args.has_bias || args.has_left_bias) {
        make_constant(matmul::kOnes, scalar_of(1.0F), args.ones_tiles(), kLeftPages);
    }
    if constexpr (kConstants.residual != matmul::Residual::None) {
        make_constant(matmul::kZeros, {0});
    }
    Multiplier multiplier(args);
    matmul::for_each_step(args, get_absolute_logical_x() - args.left, get_absolute_logical_y(),
                          [&](const matmul::Step& step) { multiplier.run(step); });
    finish_compute(matmul::kResults);
}
