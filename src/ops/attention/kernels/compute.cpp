// Attention's compute kernel: an online softmax over chunks of keys, with an fp32 DEST. Steps overlap, so that the
// matrix unit has work while the pack thread is busy with the exponentials:
//
//   math thread   scores(next)  subtract  maximum(next)  subtract  subtract  weighted values ...
//   pack thread     pack              exp . . . . . . . .  exp . . .  exp . . . . . . . .        pack
//
// Both threads use the SFPU, whose registers they share. The math thread does so only between its reading of a step's
// last weights and its first subtraction for the next step, when the pack thread has no exponential to run.
#include <cstdint>

#include "ops/attention/kernels/values.h"
#include "ops/attention/kernels/weights.h"

using namespace tilefuse::kernel;

namespace {

static_assert(DST_ACCUM_MODE);

void make_constants(uint32_t scale_bits) {
    make_constant(kOnes, 1.0F);
    make_constant(kZeros, 0.0F);
    if constexpr (kConstants.scaling == Scaling::PowerOfTwo) {
        make_constant(kScale, __builtin_bit_cast(float, scale_bits));
    }
    if constexpr (kConstants.has_mask) {
        make_constant(kLowest, tilefuse::contract::kLowestScore);
    }
}

/// Finds the next step's maximum behind the first exponentials of this one.
void find_weights_and_next_maximum(const Schedule& schedule, const Step& step, const Step& next) {
    cb_wait_front(kMaximum, 1);
    if (schedule.chunk_tiles < schedule.key_tiles) {
        carry_maximum(step);
    }
    const uint32_t keys = step.keys().count;
    const uint32_t first_keys = next.exists() ? section_at(step, 0).count : keys;
    find_weights(schedule, step, {0, first_keys});
    if (next.exists()) {
        find_maximum(schedule, next);
    }
    if (first_keys < keys) {
        find_weights(schedule, step, {first_keys, keys - first_keys});
    }
    cb_pop_front(step.scores_buffer(), schedule.chunk_tiles);
    cb_pop_front(kMaximum, 1);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<ComputeArgs>();
    compute_kernel_hw_startup(kKeys, kQuery, kOnes);
    make_constants(args.scale_bits);

    Step step(args.schedule, core_args<Work>());
    find_scores(args, step);
    find_maximum(args.schedule, step);
    while (step.exists()) {
        const Step next = step.next();
        if (next.exists()) {
            find_scores(args, next);
        }
        find_weights_and_next_maximum(args.schedule, step, next);
        sum_values(args.schedule, step);
        step = next;
    }
}
