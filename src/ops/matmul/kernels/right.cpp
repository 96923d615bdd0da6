// Moves the right operand's strips, with the bias's tiles in the first block of K. See contract.h.
#include "ops/device/padding.h"
#include "ops/matmul/kernels/pane_results.h"
#include "ops/matmul/kernels/window_strips.h"

using namespace tilefuse::kernel;

constexpr auto kConstants = constants<matmul::RightMoverConstants>().right;
constexpr bool kSpreadsWindows = constants<matmul::RightMoverConstants>().spreads_windows != 0;
constexpr bool kHasPanes = constants<matmul::RightMoverConstants>().has_panes != 0;
constexpr uint32_t kTerms = kConstants.terms;
constexpr uint32_t kTileBytes = get_tile_size(matmul::kRight);

struct Mover {
    static constexpr auto kDuties = constants<matmul::RightMoverConstants>().duties;
};

inline uint32_t start_strip(const matmul::Args& args, const matmul::Step& step, uint32_t first_address, Span columns,
                            Span stage) {
    const auto right = tensor<matmul::kRightSlot>();
    const uint32_t row_step = kConstants.is_transposed ? 1 : args.row_pages;
    uint32_t first_pages[tilefuse::contract::Routine::kDestSlots];
    for (uint32_t index = 0; index < columns.count; ++index) {
        const uint32_t column = columns.first + index;
        first_pages[index] = step.batch * args.columns.batch_step +
                             (kConstants.is_transposed ? column * args.k_tiles : args.page_of(column, args.k_tiles));
    }
    uint32_t address = first_address;
    const auto start_row = [&](uint32_t row) {
        const uint32_t offset = row * row_step;
        for (const uint32_t* page = first_pages; page != first_pages + columns.count; ++page, address += kTileBytes) {
            noc_async_read(right.get_noc_addr(*page + offset), address, kTileBytes);
        }
    };
    for (uint32_t k = stage.first; k < stage.end(); ++k) {
        for (uint32_t term = 0; term < kTerms; ++term) {
            start_row(term * args.k_tiles + k);
        }
    }
    if (step.k.first == 0 && stage.end() == step.k.end() && args.has_bias) {
        start_row(kTerms * args.k_tiles);
    }
    return address - first_address;
}

/// An activation's padding may hold anything, and would set the exponent of a group of products even against zeros.
inline void clear_tail(uint32_t k_tail, uint32_t address, uint32_t tiles) {
    for (; tiles > 0; --tiles, address += kTileBytes) {
        if constexpr (kConstants.is_transposed) {
            clear_columns<kTileBytes>(address, k_tail);
        } else {
            start_clearing_rows<kTileBytes>(address, k_tail);
        }
    }
    noc_async_read_barrier();
}

void kernel_main() {
    const auto args = common_args<matmul::Args>();
    Feed feed(args, args.columns, Mover::kDuties.is_held, matmul::kRight, kTileBytes, /*has_stages=*/true,
              matmul::kRightRoom, matmul::kRightArrived);
    const auto deliver = [&](const matmul::Step& step) {
        feed.deliver(
            step, step.columns, kTerms,
            [&](uint32_t address, Span columns, Span k) { return start_strip(args, step, address, columns, k); },
            [&](uint32_t address, Span columns, Span k) {
                if (args.k_tail != 0 && k.end() == args.k_tiles) {
                    clear_tail(args.k_tail, address + (k.count - 1) * columns.count * kTileBytes, columns.count);
                }
            });
    };
    if constexpr (kSpreadsWindows) {
        StripSpreader spreader(args);
        move_operand<Mover>(args, feed, deliver, [&](const matmul::Step& step) { spreader.run(step); });
    } else if constexpr (kHasPanes) {
        const auto grid = common_args_at<panes::Grid>(sizeof(matmul::Args));
        move_operand<Mover>(args, feed, deliver,
                            [&](const matmul::Step& step) { write_panes<Mover>(args, grid, step); });
    } else {
        move_operand<Mover>(args, feed, deliver, [&](const matmul::Step& step) { write_results<Mover>(args, step); });
    }
}
