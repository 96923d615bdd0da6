// LayerNorm's compute kernel. For this core's slice of each tile row, as contract.h describes:
//
//   z = x + residual;  shift = mean(z);  d = z - shift;  y = (d - mean(d)) / sqrt(variance(d) + eps) * weight + bias
#include <cstdint>
#include <type_traits>

#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/rsqrt.h"
#include "ops/layernorm/kernels/passes.h"

using namespace tilefuse::kernel;

namespace {

using Passes = std::conditional_t<kConstants.is_fp32 != 0, VectorPasses, MatrixPasses>;

static_assert(DST_ACCUM_MODE && kBlockTiles == kDestTiles);

void add_residual(const Work& work, uint32_t slice_pages) {
    Passes::prepare_add();
    pack_reconfig_data_format(kRow);
    cb_reserve_back(kRow, slice_pages);
    for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
        cb_wait_front(kInput, kBlockTiles);
        cb_wait_front(kResidual, kBlockTiles);
        cb_reserve_back(kSum, kBlockTiles);
        for (uint32_t done = 0; done < work.block_tiles(first); done += Passes::kAddTiles) {
            const uint32_t tiles = least(Passes::kAddTiles, work.block_tiles(first) - done);
            tile_regs_acquire();
            Passes::add(done, tiles);
            hand_to_packer();
            for (uint32_t slot = 0; slot < tiles; ++slot) {
                pack_tile(slot, kRow);
                pack_tile(slot, kSum);
            }
            tile_regs_release();
        }
        cb_push_back(kSum, kBlockTiles);
        cb_pop_front(kInput, kBlockTiles);
        cb_pop_front(kResidual, kBlockTiles);
    }
    cb_push_back(kRow, slice_pages);
}

/// Replaces the first `tiles` slots of DEST by their sums over the partners, in a new section. All partners add in the
/// same order, so they get the same bits.
void add_partners(uint32_t gathered, uint32_t tiles, uint32_t partners) {
    if (partners == 1) {
        return;
    }
    pack_reconfig_data_format(kPartials);
    finish_section(kPartials, tiles, tiles);

    copy_from(gathered);
    cb_wait_front(gathered, partners * tiles);
    tile_regs_acquire();
    add_binary_tile_init();
    for (uint32_t slot = 0; slot < tiles; ++slot) {
        copy_tile(gathered, slot, slot);
        for (uint32_t partner = 1; partner < partners; ++partner) {
            copy_tile(gathered, partner * tiles + slot, tiles);
            add_binary_tile(slot, tiles, slot);
        }
    }
    cb_pop_front(gathered, partners * tiles);
}

void find_shift(const Args& args, const Work& work) {
    tile_regs_acquire();
    Passes::sum(work.columns.count);
    add_partners(kSums, kSumTiles, args.partners);
    binop_with_scalar_tile_init();
    mul_unary_tile(0, args.inverse_width_bits);
    pack_reconfig_data_format(kShift);
    finish_section(kShift, 1, 1);
}

void centre(const Work& work, uint32_t slice_pages) {
    // The padding of a ragged tile is zero in z, and has to be so in d. That tile takes a section of its own.
    const uint32_t whole_tiles = work.columns.count - (work.tail_columns != 0 ? 1 : 0);
    Passes::prepare_centre();
    pack_reconfig_data_format(kCentred);
    cb_wait_front(kShift, 1);
    cb_reserve_back(kCentred, slice_pages);
    for (uint32_t first = 0; first < whole_tiles; first += Passes::kCentreTiles) {
        const uint32_t tiles = least(Passes::kCentreTiles, whole_tiles - first);
        tile_regs_acquire();
        Passes::centre(first, tiles);
        finish_section_unpushed(kCentred, tiles);
    }
    if (work.tail_columns != 0) {
        cb_wait_front(kKeep, 1);
        tile_regs_acquire();
        Passes::centre(whole_tiles, 1);
        copy_from(kKeep);
        copy_tile(kKeep, 0, 1);
        mul_binary_tile_init();
        mul_binary_tile(0, 1, 0);
        finish_section_unpushed(kCentred, 1);
    }
    cb_push_back(kCentred, slice_pages);
    cb_pop_front(kShift, 1);
}

void find_factors(const Args& args, const Work& work) {
    constexpr uint32_t kSignBit = 1U << 31;
    constexpr uint32_t kMeanSquared = kFactorTiles;
    tile_regs_acquire();
    Passes::moments(work.columns.count);
    add_partners(kMoments, kMomentTiles, args.partners);

    // The offset's slot holds minus the mean until the end, and the gain's slot the variance.
    binop_with_scalar_tile_init();
    mul_unary_tile(kOffsetTile, args.inverse_width_bits | kSignBit);
    mul_unary_tile(kGainTile, args.inverse_width_bits);
    add_unary_tile(kGainTile, args.eps_bits);
    mul_binary_tile_init();
    mul_binary_tile(kOffsetTile, kOffsetTile, kMeanSquared);
    sub_binary_tile_init();
    sub_binary_tile(kGainTile, kMeanSquared, kGainTile);
    rsqrt_tile_init();
    rsqrt_tile<RsqrtMode::Fast>(kGainTile);
    mul_binary_tile_init();
    mul_binary_tile(kOffsetTile, kGainTile, kOffsetTile);
    finish_section(kFactors, kFactorTiles, kFactorTiles);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const Work work = work_of(args, get_absolute_logical_x(), get_absolute_logical_y());
    compute_kernel_hw_startup(kRow, kShift, kCentred);
    Passes::start();
    for (uint32_t row = work.rows.first; row < work.rows.end(); ++row) {
        if constexpr (kConstants.has_residual) {
            add_residual(work, args.slice_pages);
        }
        cb_wait_front(kRow, args.slice_pages);
        find_shift(args, work);
        centre(work, args.slice_pages);
        cb_pop_front(kRow, args.slice_pages);

        cb_wait_front(kCentred, args.slice_pages);
        find_factors(args, work);
        cb_wait_front(kFactors, kFactorTiles);
        if constexpr (kConstants.is_affine) {
            cb_wait_front(kWeight, work.columns.count);
            cb_wait_front(kBias, work.columns.count);
        }
        Passes::normalise(work, row, args.slice_pages);
        cb_pop_front(kFactors, kFactorTiles);
        cb_pop_front(kCentred, args.slice_pages);
    }
}
