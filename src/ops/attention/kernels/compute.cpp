// Attention's compute kernel: an online softmax over chunks of keys, with an fp32 DEST. The pack thread's exponentials
// take most of the time, so steps overlap, and the matrix unit does their other work in the free half of DEST:
//
//   math thread   subtract  values(previous)  scores(next)  subtract  maximum(next)  subtract  subtract ...
//   pack thread           exp . . . . . . . . pack   pack           exp . . . . . . .        exp . . .  exp ...
//
// Both threads use the SFPU, whose registers they share. So the math thread keeps off it, inits included, in the
// section that follows one of exponentials, until it has seen their results.
#include <cstdint>

#include "ops/attention/kernels/values.h"
#include "ops/attention/kernels/weights.h"

using namespace tilefuse::kernel;

namespace {

static_assert(DST_ACCUM_MODE);

void make_constants(uint32_t scale_bits) {
    make_constant(kOnes, scalar_of(1.0F));
    make_constant(kZeros, scalar_of(0.0F));
    make_constant(kLeastSum, {tilefuse::contract::kLeastSumBits});
    if constexpr (kConstants.scaling == Scaling::PowerOfTwo) {
        make_constant(kScale, {scale_bits});
    }
    if constexpr (kConstants.has_mask) {
        make_constant(kLowest, scalar_of(tilefuse::contract::kLowestScore));
    }
}

/// An empty section. The next one gets the half of DEST that the last one had, and so waits for its exponentials.
void skip_section() { Section().hand_over(); }

/// Finds a step's weights, and behind them ends the step before and begins the step after.
void run_step(const ComputeArgs& args, const Step& previous, const Step& step, const Step& next) {
    const Schedule& schedule = args.schedule;
    Weigher weigher(schedule, step);
    weigher.weigh_section();
    if (!step.is_first()) {
        WeightedSum sum(schedule, previous);
        sum.run_slice(schedule.chunk_tiles + weigher.pushed_pages());
        while (!sum.is_done()) {
            weigher.weigh_section();
            sum.run_slice(schedule.chunk_tiles + weigher.pushed_pages());
        }
    } else if (kScoresUseSfpu && next.exists()) {
        skip_section();
    }
    if (kConstants.is_fp32 && !step.is_first_chunk()) {
        correct_partials(schedule);
    }
    if (next.exists()) {
        find_scores(args, next);
        weigher.weigh_section();
        find_maximum(schedule, next);
    }
    weigher.finish();
}

void run_steps(const ComputeArgs& args, Step step) {
    make_constants(args.scale_bits);
    find_scores(args, step);
    find_maximum(args.schedule, step);
    Step previous = step;
    while (step.exists()) {
        const Step next = step.next();
        run_step(args, previous, step, next);
        previous = step;
        step = next;
    }
    for (WeightedSum sum(args.schedule, previous); !sum.is_done();) {
        sum.run_slice(args.schedule.chunk_tiles);
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<ComputeArgs>();
    const auto work = core_args<Work>();
    start_compute(kKeys, kOnes);
    if (const Step first(args.schedule, work); first.exists()) {
        run_steps(args, first);
    }
    if (work.is_assistant()) {
        assist(args.schedule, work.partners.count);
    }
    finish_compute(kOutput);
}
