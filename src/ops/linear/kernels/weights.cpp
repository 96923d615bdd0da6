// Moves the weights' strips, with the bias's tiles in the first block of K. See contract.h.
#include "ops/linear/kernels/feed.h"

using namespace tilefuse::kernel;

constexpr uint32_t kTerms = constants<linear::WeightConstants>().terms;

inline uint32_t start_strip(const linear::Args& args, const linear::Step& step, uint32_t first_address, Span columns,
                            Span stage) {
    const auto weights = tensor<tilefuse::contract::split::kWeight>();
    const uint32_t tile_bytes = get_tile_size(linear::kWeights);
    uint32_t address = first_address;
    const auto start_row = [&](uint32_t row) {
        const uint32_t first_page = row * args.columns.tiles + columns.first;
        for (uint32_t page = first_page; page < first_page + columns.count; ++page, address += tile_bytes) {
            noc_async_read(weights.get_noc_addr(page), address, tile_bytes);
        }
    };
    for (uint32_t k = stage.first; k < stage.end(); ++k) {
        for (uint32_t term = 0; term < kTerms; ++term) {
            start_row(term * args.k_tiles + k);
        }
    }
    if (step.is_first && stage.end() == step.k.end() && args.has_bias) {
        start_row(kTerms * args.k_tiles);
    }
    return address - first_address;
}

void kernel_main() {
    const auto args = common_args<linear::Args>();
    Feed feed(args, args.columns, !args.holds_input, linear::kWeights, linear::kWeightRoom, linear::kWeightArrived);
    move_operand(args, feed, [&](const linear::Step& step) {
        feed.deliver(
            step, step.columns, kTerms,
            [&](uint32_t address, Span columns, Span k) { return start_strip(args, step, address, columns, k); },
            [](uint32_t /*address*/, Span /*columns*/, Span /*k*/) {});
    });
}
