// Softmax's compute kernel. All of it runs in fp32 on the SFPU, so large scores lose no bits on the way; with every
// core at work, memory is about as slow.
#include <cstdint>

#include "api/compute/binary_max_min.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/recip.h"
#include "ops/common/kernels/row_statistics.h"
#include "ops/softmax/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::softmax;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr uint32_t kOneBits = 0x3F800000;

// Slots of DEST.
constexpr uint32_t kValue = 0;
constexpr uint32_t kOperand = 1;
constexpr uint32_t kRunning = 2;

/// One sweep over the row at the front of the input.
class Sweep {
public:
    explicit Sweep(const Args& args) : args_(args) {}

    /// Puts the next tile of x * scale + mask in kValue.
    void load_score() {
        const uint32_t index = args_.keeps_row ? tile_ : tile_ % kBlockTiles;
        const bool is_last = tile_ + 1 == args_.row_tiles;
        const uint32_t pages = (index / kBlockTiles + 1) * kBlockTiles;
        cb_wait_front(kInput, pages);
        copy_from(kInput);
        copy_tile(kInput, index, kValue);
        if (args_.scale_bits != kOneBits) {
            binop_with_scalar_tile_init();
            mul_unary_tile(kValue, args_.scale_bits);
        }
        if (kConstants.has_mask || (is_last && args_.tail_columns != 0)) {
            cb_wait_front(kMask, kConstants.has_mask ? pages : 1);
            copy_from(kMask);
            copy_tile(kMask, kConstants.has_mask ? index : 0, kOperand);
            add_binary_tile_init();
            add_binary_tile(kValue, kOperand, kValue);
        }
        ++tile_;
        if (!args_.keeps_row && (is_last || tile_ % kBlockTiles == 0)) {
            pop_inputs(kBlockTiles);
        }
    }

    /// Puts the next tile of exp(score - maximum) in kValue. For bf16, the SFPU's cheaper routine is accurate enough.
    void load_weight() {
        constexpr bool kFp32 = kConstants.is_fp32 != 0;
        load_score();
        copy_from(kMaximum);
        copy_tile(kMaximum, 0, kOperand);
        sub_binary_tile_init();
        sub_binary_tile(kValue, kOperand, kValue);
        exp_tile_init</*approx=*/false, kOneBits, InputClamping::ClampToNegative, kFp32>();
        exp_tile</*approx=*/false, /*scale_en=*/false, InputClamping::ClampToNegative, /*iterations=*/8, kFp32>(kValue);
    }

    static void pop_inputs(uint32_t pages) {
        cb_pop_front(kInput, pages);
        if constexpr (kConstants.has_mask) {
            cb_pop_front(kMask, pages);
        }
    }

private:
    const Args& args_;
    uint32_t tile_ = 0;
};

void find_maximum(const Args& args) {
    Sweep sweep(args);
    pack_reconfig_data_format(kMaximum);
    tile_regs_acquire();
    fill_tile_init();
    fill_tile(kRunning, tilefuse::contract::kLowestScore);
    for (uint32_t tile = 0; tile < args.row_tiles; ++tile) {
        sweep.load_score();
        binary_max_tile_init();
        binary_max_tile(kRunning, kValue, kRunning);
    }
    reduce_and_spread_rows<PoolType::MAX>(kRunning, 1);
    finish_section(kMaximum, 1, 1);
    cb_wait_front(kMaximum, 1);
}

/// The packer adds the tiles up in L1.
void sum_weights(const Args& args) {
    Sweep sweep(args);
    cb_reserve_back(kSum, 1);
    for (uint32_t tile = 0; tile < args.row_tiles; ++tile) {
        tile_regs_acquire();
        sweep.load_weight();
        hand_to_packer();
        if (args.keeps_row) {
            push_tiles(kWeights, 1, 1);
        }
        pack_reconfig_l1_acc(tile > 0 ? 1 : 0);
        pack_tile</*out_of_order_output=*/true>(kValue, kSum, 0);
        pack_reconfig_l1_acc(0);
        tile_regs_release();
    }
    cb_push_back(kSum, 1);
    if (args.keeps_row) {
        Sweep::pop_inputs(args.row_pages());
    }
}

void find_reciprocal() {
    cb_wait_front(kSum, 1);
    tile_regs_acquire();
    copy_from(kSum);
    copy_tile(kSum, 0, kRunning);
    cb_pop_front(kSum, 1);
    reduce_and_spread_rows<PoolType::SUM>(kRunning, 1);
    binop_with_scalar_tile_init();
    add_unary_tile(kValue, tilefuse::contract::kLeastSumBits);
    recip_tile_init();
    recip_tile(kValue);
    finish_section(kReciprocal, 1, 1);
    cb_wait_front(kReciprocal, 1);
}

void divide_weights(const Args& args) {
    Sweep sweep(args);
    pack_reconfig_data_format(kOutput);
    for_each_chunk({0, args.row_tiles}, kBlockTiles, [&](Span tiles) {
        cb_reserve_back(kOutput, kBlockTiles);
        for (uint32_t tile = 0; tile < tiles.count; ++tile) {
            tile_regs_acquire();
            if (args.keeps_row) {
                cb_wait_front(kWeights, 1);
                copy_tile(kWeights, 0, kValue);
                cb_pop_front(kWeights, 1);
            } else {
                sweep.load_weight();
            }
            copy_tile(kReciprocal, 0, kOperand);
            mul_binary_tile_init();
            mul_binary_tile(kValue, kOperand, kValue);
            finish_section_unpushed(kOutput, 1);
        }
        cb_push_back(kOutput, kBlockTiles);
    });
    cb_pop_front(kMaximum, 1);
    cb_pop_front(kReciprocal, 1);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    compute_kernel_hw_startup(kInput, kMaximum);
    const uint32_t rows = share_of(args.tile_rows, args.cores, core_index(args.grid_width)).count;
    for (uint32_t row = 0; row < rows; ++row) {
        find_maximum(args);
        sum_weights(args);
        find_reciprocal();
        divide_weights(args);
    }
}
