// Evaluates the formula on each block, in fp32 on the SFPU.
#include "ops/elementwise/contract.h"
#include "ops/elementwise/kernels/evaluate.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::elementwise;

namespace {

constexpr auto kConstants = constants<ComputeConstants>();

struct Source {
    static constexpr auto kRoutine = kConstants.routine;
    static constexpr bool kFp32 = kConstants.is_fp32 != 0;
};
using Formula = Evaluator<Source>;

template <uint32_t Index>
void load(DestTile slot, uint32_t index) {
    constexpr Tiles kBuffer = static_cast<Buffer>(kFirstOperand + Index);
    constexpr uint32_t kSpread = kConstants.spreads[Index];
    constexpr BroadcastType kFrom = kSpread == kOneRow      ? BroadcastType::ROW
                                    : kSpread == kOneColumn ? BroadcastType::COL
                                                            : BroadcastType::SCALAR;
    if constexpr (kSpread == 0) {
        slot.load({kBuffer, index});
    } else if constexpr (kSpread == kTurned) {
        slot.load_transposed({kBuffer, index});
    } else if constexpr (kBuffer.kind() == TileKind::ExactFp32) {
        slot.load_spread<kFrom>({kBuffer, index});
    } else {
        slot.set_sum<kFrom>({kZeros}, {kBuffer, index});
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const auto scalars = common_args_at<Scalars>(sizeof(Args));
    start_compute(kZeros, kOutput);
    make_constant(kZeros, {0});
    for_each_chunk(share_of(args.tiles, args.cores, core_index(args.grid_width)), kBlockTiles, [&](Span block) {
        for (uint32_t operand = 0; operand < kConstants.operands; ++operand) {
            cb_wait_front(kFirstOperand + operand, kBlockTiles);
        }
        for_each_chunk({0, block.count}, Formula::kTiles, [&](Span tiles) {
            const Section dest;
            const uint32_t pages = tiles.end() == block.count ? kBlockTiles - tiles.first : tiles.count;
            Formula::finish(dest, tiles.count, scalars, kOutput, pages,
                            [&](auto operand, DestTile slot, uint32_t tile) {
                                load<decltype(operand)::value>(slot, tiles.first + tile);
                            });
        });
        for (uint32_t operand = 0; operand < kConstants.operands; ++operand) {
            cb_pop_front(kFirstOperand + operand, kBlockTiles);
        }
    });
    finish_compute(kOutput);
}
