// Stages each unit's pane, with minus infinity round the image. See contract.h.
#include "ops/maximum/contract.h"
#include "ops/panes/kernels/stager.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::maximum;

struct Image {
    static void start_reading(const panes::Stopover& stopover, Span tiles) {
        stopover.start_reading(tensor<kImageSlot>(), {common_args<Args>().row_tiles, tiles});
    }
};

void kernel_main() {
    constexpr uint32_t kMinusInfinities = 0xFF80FF80;
    const auto args = common_args<Args>();
    const auto source = common_args_at<panes::Source>(sizeof(Args));
    fill_words(get_write_ptr(kPadding), panes::kFaceBytes, kMinusInfinities);
    panes::Stager<Image> stager(args.grid, source, get_write_ptr(kImageRoom),
                                get_write_ptr(kImageRoom) + args.group_tiles * source.room.bytes,
                                get_write_ptr(kPadding));
    for_each_unit(args, core_index(args.grid_width), [&](uint32_t pane, Span tiles, bool has_next) {
        cb_reserve_back(kStaged, args.group_tiles * source.pages);
        stager.start(pane, tiles, get_write_ptr(kStaged), /*has_last=*/true, has_next);
        noc_async_read_barrier();
        cb_push_back(kStaged, args.group_tiles * source.pages);
    });
}
