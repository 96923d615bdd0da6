// Multiplies each pair of strips into an fp32 DEST. See contract.h.
//
// The bias is one more product: a tile of ones times a tile with its terms. With several blocks of K, the packer adds
// each block to the sums in L1, and the last block starts from those sums, so that the activation finds them in DEST.
#include "api/compute/matmul.h"
#include "ops/linear/kernels/activation.h"
#include "ops/split_operand/kernels/build_strip.h"

using namespace tilefuse::kernel;
namespace linear = tilefuse::contract::linear;

constexpr auto kConstants = constants<linear::ComputeConstants>();
constexpr bool kBuildsTerms = kConstants.reading.builds_terms != 0;
constexpr uint32_t kInputTerms = kConstants.reading.input.terms;
constexpr uint32_t kWeightTerms = kConstants.weight_terms;
constexpr bool kHasRelu = kConstants.activation == linear::Activation::Relu;
using Sfpu = SfpuActivation<kConstants.activation, kConstants.fp32_results != 0>;

class Multiplier {
public:
    explicit Multiplier(const linear::Args& args) : args_(args), k_stage_(args.k_stage) {}

    void run(const linear::Step& step) {
        const bool holds_input = args_.holds_input != 0;
        const linear::Side& held = holds_input ? args_.rows : args_.columns;
        const linear::Side& streamed = holds_input ? args_.columns : args_.rows;
        const uint32_t held_buffer = holds_input ? uint32_t{split::kOperand} : uint32_t{linear::kWeights};
        const uint32_t streamed_buffer = holds_input ? uint32_t{linear::kWeights} : uint32_t{split::kOperand};

        begin_step(step);
        uint32_t first_sum = 0;
        linear::for_each_piece(args_, step, [&](const linear::Piece& piece) {
            if constexpr (kBuildsTerms) {
                if (piece.held_strip == 0) {
                    build_input(step, piece);
                }
            }
            const uint32_t held_tile = piece.held_strip * held.slot_tiles;
            const Span sums{first_sum, piece.rows.count * piece.columns.count};
            tile_regs_acquire();
            if (step.is_last && !step.is_first) {
                load_tiles(linear::kPartialSums, sums, 0);
                reconfig_data_format_srca(linear::kWeights);
                matmul_rows_ = 0;
            }
            multiply(step, piece, holds_input ? held_tile : 0, holds_input ? 0 : held_tile);
            if (step.is_last) {
                pack_results(sums.count);
            } else {
                pack_sums(sums);
            }
            first_sum = sums.end();
            if (piece.ends_streamed_strip) {
                k_stage_ = args_.k_block;
                cb_pop_front(streamed_buffer, streamed.slot_tiles);
            }
        });
        // A short panel's group ends in empty slots.
        if ((holds_input ? step.rows : step.columns).count <= (held.group - 1) * held.strip) {
            cb_wait_front(held_buffer, held.group * held.slot_tiles);
        }
        cb_pop_front(held_buffer, held.group * held.slot_tiles);
        if (step.is_last && !step.is_first) {
            cb_pop_front(linear::kPartialSums, args_.sum_tiles);
        }
    }

private:
    void begin_step(const linear::Step& step) const {
        if (step.is_first && !step.is_last) {
            cb_reserve_back(linear::kPartialSums, args_.sum_tiles);
        } else if (step.is_last && !step.is_first) {
            cb_push_back(linear::kPartialSums, args_.sum_tiles);
            cb_wait_front(linear::kPartialSums, args_.sum_tiles);
        }
        if constexpr (!kBuildsTerms) {
            aim_packer_at_step(step);
        }
    }

    static void aim_packer(uint32_t buffer, bool accumulates, bool has_relu) {
        pack_reconfig_data_format(buffer);
        pack_reconfig_l1_acc(accumulates);
        if constexpr (kHasRelu) {
            pack_relu_config(has_relu ? ReluConfig::zero() : ReluConfig::none());
        }
    }

    static void aim_packer_at_step(const linear::Step& step) {
        aim_packer(step.is_last ? linear::kResults : linear::kPartialSums, !step.is_first && !step.is_last,
                   step.is_last);
    }

    void build_input(const linear::Step& step, const linear::Piece& piece) {
        aim_packer(split::kOperand, /*accumulates=*/false, /*has_relu=*/false);
        build_strip<linear::Args, kConstants.reading.input.parts, kInputTerms>(piece.rows.count, step.k,
                                                                               args_.rows.slot_tiles);
        aim_packer_at_step(step);
        reconfig_data_format_srca(linear::kWeights);
        matmul_rows_ = 0;
    }

    void multiply(const linear::Step& step, const linear::Piece& piece, uint32_t input_tile, uint32_t weight_tile) {
        const uint32_t rows = piece.rows.count;
        const uint32_t columns = piece.columns.count;
        if (rows != matmul_rows_ || columns != matmul_columns_) {
            matmul_block_init(split::kOperand, linear::kWeights, /*transpose=*/0, columns, rows, /*kt_dim=*/1);
            matmul_rows_ = rows;
            matmul_columns_ = columns;
        }
        const uint32_t input_slot_end = input_tile + args_.rows.slot_tiles;
        const uint32_t weight_slot_end = weight_tile + args_.columns.slot_tiles;
        uint32_t k_left = step.k.count;
        for (; k_left > k_stage_; k_left -= k_stage_) {
            cb_wait_front(split::kOperand, input_tile + k_stage_ * kInputTerms * rows);
            cb_wait_front(linear::kWeights, weight_tile + k_stage_ * kWeightTerms * columns);
            add_products(k_stage_, rows, columns, input_tile, weight_tile);
        }
        cb_wait_front(split::kOperand, input_slot_end);
        cb_wait_front(linear::kWeights, weight_slot_end);
        add_products(k_left, rows, columns, input_tile, weight_tile);
        if (step.is_first && args_.has_bias) {
            add_product(split::kOnes, 0, weight_tile, rows, columns);
        }
    }

    static void add_product(uint32_t left_buffer, uint32_t left_tile, uint32_t right_tile, uint32_t rows,
                            uint32_t columns) {
        matmul_block(left_buffer, linear::kWeights, left_tile, right_tile, /*idst=*/0, /*transpose=*/0, columns, rows,
                     /*kt_dim=*/1);
    }

    /// Moves both tiles on by `k_tiles` of K.
    [[gnu::always_inline]] static void add_products(uint32_t k_tiles, uint32_t rows, uint32_t columns,
                                                    uint32_t& input_tile, uint32_t& weight_tile) {
        for (const uint32_t end = input_tile + k_tiles * kInputTerms * rows; input_tile != end;
             weight_tile += kWeightTerms * columns) {
            for (uint32_t input_term = 0; input_term < kInputTerms; ++input_term, input_tile += rows) {
                for (uint32_t term = 0; linear::multiplies(input_term, term, kWeightTerms); ++term) {
                    add_product(split::kOperand, input_tile, weight_tile + term * columns, rows, columns);
                }
            }
        }
    }

    static void pack_sums(Span sums) {
        hand_to_packer();
        for (uint32_t slot = 0; slot < sums.count; ++slot) {
            pack_tile<true>(slot, linear::kPartialSums, sums.first + slot);
        }
        tile_regs_release();
    }

    void pack_results(uint32_t tiles) const {
        if constexpr (Sfpu::kIsUsed && kBuildsTerms) {
            Sfpu::apply_on_math(tiles);
        }
        hand_to_packer();
        if constexpr (Sfpu::kIsUsed && !kBuildsTerms) {
            Sfpu::apply_on_packer(tiles);
        }
        push_tiles(linear::kResults, tiles, args_.piece_tiles());
        tile_regs_release();
    }

    const linear::Args& args_;
    uint32_t k_stage_;  // all of a block, once the opening strips are over
    // What the matrix unit is set up for. No rows, once something else has used it.
    uint32_t matmul_rows_ = 0;
    uint32_t matmul_columns_ = 0;
};

/// One tile of ones for each row of a strip, in the input's format.
inline void make_ones(uint32_t tiles) {
    cb_reserve_back(split::kOnes, tiles);
    tile_regs_acquire();
    fill_tile_init();
    fill_tile(0, 1.0F);
    hand_to_packer();
    for (uint32_t tile = 0; tile < tiles; ++tile) {
        pack_tile(0, split::kOnes);
    }
    tile_regs_release();
    cb_push_back(split::kOnes, tiles);
    cb_wait_front(split::kOnes, tiles);
}

void kernel_main() {
    const auto args = common_args<linear::Args>();
    compute_kernel_hw_startup<SrcOrder::Reverse>(split::kOperand, linear::kWeights, split::kOnes);
    if (args.has_bias) {
        make_ones(args.rows.strip);
    }
    if constexpr (Sfpu::kIsUsed && !kBuildsTerms) {
        Sfpu::init_on_packer();
    }
    Multiplier multiplier(args);
    linear::for_each_step(args, get_absolute_logical_x(), get_absolute_logical_y(),
                          [&](const linear::Step& step) { multiplier.run(step); });
}
