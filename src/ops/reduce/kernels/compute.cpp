// Folds each unit's tiles into the first slot of DEST. See contract.h.
#include "ops/device/section.h"
#include "ops/reduce/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::reduce;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr PoolType kPool = kConstants.fold == Function::Add       ? PoolType::SUM
                           : kConstants.fold == Function::Maximum ? PoolType::MAX
                                                                  : PoolType::MIN;

void take_tile(DestTile slot) {
    cb_wait_front(kInput, 1);
    slot.load({kInput});
    cb_pop_front(kInput, 1);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const Span units = share_of(args.units, args.cores, core_index(args.grid_width));
    start_compute(kInput, kOutput);
    for (uint32_t unit = units.first; unit < units.end(); ++unit) {
        const Section dest;
        take_tile(dest[0]);
        for_each_chunk({0, args.part_of(unit).count - 1}, kDestTiles - 1, [&](Span tiles) {
            for (uint32_t slot = 1; slot <= tiles.count; ++slot) {
                take_tile(dest[slot]);
            }
            for (uint32_t slot = 1; slot <= tiles.count; ++slot) {
                dest[0].set<kConstants.fold>(dest[0], dest[slot]);
            }
        });
        if (args.parts == 1) {
            if constexpr (kConstants.goes_down != 0) {
                dest.reduce_columns<kPool>(0);
            } else {
                dest.reduce_rows<kPool>({0, 1});
            }
            if (args.scale_bits != kOneBits) {
                dest[0] *= Scalar{args.scale_bits};
            }
        }
        dest.finish({0, 1}, kOutput, 1);
    }
}
