// Precise attention's compute kernel: an online softmax in fp32 on the math thread's SFPU, between exact products. The
// packer adds those up in L1. kMaximum has a row's maximum in every column. kPartial has the element-wise sum of the
// tiles of weights, and then the weighted values.
#include <cstdint>

#include "ops/attention/kernels/exact_products.h"
#include "ops/attention/kernels/results.h"

using namespace tilefuse::kernel;

namespace {

static_assert(DST_ACCUM_MODE && kSectionTiles == kDestTiles);

constexpr Buffer kScores = kEvenScores;
constexpr uint32_t kFactorSlot = kSliceTiles;
constexpr uint32_t kRunningSlot = 2;

/// Starts the scores off as the mask.
void start_scores(const Schedule& schedule, const Step& step) {
    const uint32_t keys = step.keys().count;
    if constexpr (kConstants.has_mask) {
        cb_wait_front(kMask, schedule.chunk_tiles);
    }
    for (uint32_t key = 0; key < keys; ++key) {
        const Section dest;
        if (kConstants.has_mask) {
            dest[0].load({kMask, key});
        } else if (key + 1 == keys && step.tail_keys() != 0) {
            cb_wait_front(kMask, 1);
            dest[0].load({kMask});
        } else {
            dest[0].fill({0});
        }
        dest.hand_over();
        dest.pack_at({0, 1}, {kScores, key});
    }
    if constexpr (kConstants.has_mask) {
        cb_pop_front(kMask, schedule.chunk_tiles);
    }
}

void find_scores(const ComputeArgs& args, const Step& step) {
    const Schedule& schedule = args.schedule;
    const uint32_t keys = step.keys().count;
    const uint32_t key_pages = schedule.chunk_tiles * schedule.head_tiles;
    cb_reserve_back(kScores, schedule.chunk_tiles);
    start_scores(schedule, step);
    cb_wait_front(kQuery, schedule.head_tiles);
    cb_wait_front(kKeys, key_pages);
    for (uint32_t column = 0; column < schedule.head_tiles; ++column) {
        {
            const Section dest;
            dest[0].load({kQuery, column});
            dest[0] *= Scalar{args.scale_bits};
            finish_as_left(dest);
        }
        const auto tile_of = [&](uint32_t key) {
            const uint32_t section = key - key % kSectionTiles;
            return Tile{kKeys,
                        section * schedule.head_tiles + column * least(kSectionTiles, keys - section) + key - section};
        };
        add_exact_products(keys, tile_of, /*transposes=*/true, {kScores});
    }
    cb_push_back(kScores, schedule.chunk_tiles);
    cb_pop_front(kQuery, schedule.head_tiles);
    if (step.is_last_round()) {
        cb_pop_front(kKeys, key_pages);
    }
}

/// Replaces the maximum and, after the first chunk, pushes exp(old maximum - maximum).
void find_maximum(const Step& step) {
    const Section dest;
    if (step.is_first_chunk()) {
        dest[kRunningSlot].fill(scalar_of(tilefuse::contract::kLowestScore));
    } else {
        dest[kRunningSlot].load({kMaximum});
    }
    for (uint32_t key = 0; key < step.keys().count; ++key) {
        dest[0].load({kScores, key});
        dest[kRunningSlot].set<Function::Maximum>(dest[kRunningSlot], dest[0]);
    }
    dest.reduce_and_spread_rows<PoolType::MAX>({kRunningSlot, 1});
    if (!step.is_first_chunk()) {
        dest[1].load({kMaximum});
        cb_pop_front(kMaximum, 1);
        dest[1] -= dest[0];
        dest[1].apply<Function::Exp>();
    }
    dest.finish({0, 1}, kMaximum, 1);
    if (!step.is_first_chunk()) {
        dest.push({1, 1}, kCorrection, 1);
    }
}

/// Up to a slice of kPartial times kCorrection, to the first slots.
[[gnu::noinline]] void load_corrected(const Section& dest, Span tiles) {
    cb_wait_front(kCorrection, 1);
    dest.load(kPartial, tiles);
    dest[kFactorSlot].load({kCorrection});
    for (uint32_t slot = 0; slot < tiles.count; ++slot) {
        dest[slot] *= dest[kFactorSlot];
    }
}

/// Starts the sums off as zeros, or as those of the chunks before, corrected for the new maximum.
void start_sums(const Step& step, uint32_t pages) {
    for (uint32_t page = 0; page < pages; ++page) {
        const Section dest;
        if (step.is_first_chunk()) {
            dest[0].fill({0});
        } else {
            load_corrected(dest, {page, 1});
        }
        dest.hand_over();
        dest.pack_at({0, 1}, {kPartial, page});
    }
    if (!step.is_first_chunk()) {
        cb_pop_front(kPartial, pages);
        cb_pop_front(kCorrection, 1);
    }
}

void add_weighted_values(const Schedule& schedule, const Step& step) {
    constexpr uint32_t kWeightSlot = 2;
    const uint32_t value_pages = schedule.chunk_tiles * schedule.value_pages();
    cb_wait_front(kMaximum, 1);
    cb_wait_front(kValues, value_pages);
    for (uint32_t key = 0; key < step.keys().count; ++key) {
        {
            const Section dest;
            dest[0].load({kScores, key});
            dest[kWeightSlot].load({kMaximum});
            dest[0] -= dest[kWeightSlot];
            dest[0].apply<Function::Exp>();
            dest[kWeightSlot].set<Function::Copy>(dest[0], dest[0]);
            finish_as_left(dest);
            dest.pack_at({kWeightSlot, 1}, {kPartial}, {/*adds=*/true});
        }
        const auto tile_of = [&](uint32_t column) {
            return Tile{kValues, key * schedule.value_pages() + column / kSliceTiles + 1 + column};
        };
        add_exact_products(schedule.head_tiles, tile_of, /*transposes=*/false, {kPartial, 1});
    }
    if (step.is_last_round()) {
        cb_pop_front(kValues, value_pages);
    }
}

void push_results(uint32_t head_tiles) {
    {
        const Section dest;
        dest[kRunningSlot].load({kPartial});
        dest.reduce_and_spread_rows<PoolType::SUM>({kRunningSlot, 1});
        dest[0] += Scalar{tilefuse::contract::kLeastSumBits};
        dest[0].apply<Function::Reciprocal>();
        dest.finish({0, 1}, kCorrection, 1);
    }
    for_each_chunk({1, head_tiles}, kSliceTiles, [](Span slice) {
        {
            const Section dest;
            load_corrected(dest, slice);
            dest.finish({0, slice.count}, kResult, kSliceTiles);
        }
        if constexpr (kSplits) {
            split_slice(slice.count);
        }
    });
    cb_pop_front(kCorrection, 1);
}

void run_step(const ComputeArgs& args, const Step& step) {
    const Schedule& schedule = args.schedule;
    const uint32_t sum_pages = 1 + schedule.head_tiles;
    find_scores(args, step);
    cb_wait_front(kScores, schedule.chunk_tiles);
    find_maximum(step);
    cb_reserve_back(kPartial, sum_pages);
    start_sums(step, sum_pages);
    add_weighted_values(schedule, step);
    cb_pop_front(kScores, schedule.chunk_tiles);
    cb_push_back(kPartial, sum_pages);
    cb_wait_front(kPartial, sum_pages);
    if (step.is_last_chunk()) {
        push_results(schedule.head_tiles);
        cb_pop_front(kPartial, sum_pages);
        cb_pop_front(kMaximum, 1);
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<ComputeArgs>();
    const auto work = core_args<Work>();
    start_compute(kLeftTerms, kLeftTerms);
    for (Step step(args.schedule, work); step.exists(); step.advance()) {
        run_step(args, step);
    }
    finish_compute(kOutput);
}
