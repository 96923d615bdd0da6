// Takes the maxima of each unit on the SFPU. See contract.h.
#include "ops/elementwise/kernels/evaluate.h"
#include "ops/maximum/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::maximum;
namespace panes = tilefuse::contract::panes;

namespace {

struct Epilogue {
    static constexpr auto kRoutine = constants<ComputeConstants>().epilogue;
    static constexpr bool kFp32 = false;
};

/// Into the first slot, from the tiles at `page_of(tap)`.
template <class PageOf>
void take_maximum(const Section& dest, Tiles buffer, uint32_t taps, const PageOf& page_of) {
    dest[0].load({buffer, page_of(0)});
    for_each_chunk({1, taps - 1}, kDestTiles - 1, [&](Span chunk) {
        for (uint32_t slot = 1; slot <= chunk.count; ++slot) {
            dest[slot].load({buffer, page_of(chunk.first + slot - 1)});
        }
        for (uint32_t slot = 1; slot <= chunk.count; ++slot) {
            dest[0].set<Function::Maximum>(dest[0], dest[slot]);
        }
    });
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const auto taps = common_args_at<panes::Taps>(sizeof(Args));
    const auto scalars = common_args_at<Scalars>(sizeof(Args) + sizeof(taps));
    start_compute(kStaged, kResults);
    for_each_unit(args, core_index(args.grid_width), [&](uint32_t /*pane*/, Span tiles, bool /*has_next*/) {
        const uint32_t results = args.grid.tile_rows() * tiles.count;
        cb_wait_front(kStaged, args.group_tiles * taps.pages);
        cb_reserve_back(kColumns, args.column_pages());
        for (uint32_t index = 0; index < results; ++index) {
            const uint32_t first = index % tiles.count * taps.pages + index / tiles.count * panes::kTilePages;
            const Section dest;
            take_maximum(dest, kStaged, args.tap_rows, [&](uint32_t row) { return first + taps.rows[row]; });
            dest.hand_over();
            dest.pack_at({0, 1}, {kColumns, index * panes::kTilePages});
        }
        cb_push_back(kColumns, args.column_pages());
        cb_pop_front(kStaged, args.group_tiles * taps.pages);

        cb_wait_front(kColumns, args.column_pages());
        for (uint32_t index = 0; index < results; ++index) {
            const Section dest;
            take_maximum(dest, kColumns, args.tap_columns,
                         [&](uint32_t column) { return index * panes::kTilePages + column * taps.column_step; });
            Evaluator<Epilogue>::finish_epilogue</*MathThreadUsesSfpu=*/true>(
                dest, 1, scalars, kResults, index + 1 < results ? 1 : args.result_tiles() - index);
        }
        cb_pop_front(kColumns, args.column_pages());
    });
    finish_compute(kResults);
}
