#include "ops/attention/plan.h"

#include <bit>

#include "ops/attention/placement.h"
#include "ops/split_operand/layout.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

/// The layout of `[B, H, S, D]`.
HeadLayout separate_heads(const TensorSpec& spec, const AttentionSizes& sizes) {
    const std::uint32_t head_pages = ceil_div(spec.rows(), kTileSide) * sizes.head_tiles();
    return {.batch_stride = sizes.heads * head_pages, .head_stride = head_pages, .row_stride = sizes.head_tiles()};
}

/// The layout of H*D columns of `[B, S, columns]`.
HeadLayout merged_heads(const TensorSpec& spec, const AttentionSizes& sizes, std::uint32_t first_tile) {
    const std::uint32_t row_pages = spec.page_grid()[1];
    return {.first_page = first_tile,
            .batch_stride = ceil_div(spec.rows(), kTileSide) * row_pages,
            .head_stride = sizes.head_tiles(),
            .row_stride = row_pages};
}

ReaderArgs reader_args(const AttentionProblem& problem, const AttentionSizes& sizes, const Schedule& schedule) {
    const auto layout_of = [&](const TensorSpec& spec, std::uint32_t part) {
        const std::optional<std::uint32_t> first_tile = problem.first_tiles.at(part);
        return first_tile ? merged_heads(spec, sizes, *first_tile) : separate_heads(spec, sizes);
    };
    return {.schedule = schedule,
            .tail_columns = sizes.head_size % kTileSide,
            .query = layout_of(problem.query, 0),
            .key = layout_of(problem.key, 1),
            .value = layout_of(problem.value, 2),
            .mask = sizes.mask};
}

WriterArgs writer_args(const AttentionProblem& problem, const AttentionSizes& sizes, const Schedule& schedule) {
    constexpr std::uint32_t kAbsent = contract::split::TermColumns::kAbsent;
    WriterArgs args{
        .schedule = schedule,
        .output = sizes.merges_heads() ? merged_heads(sizes.output, sizes, 0) : separate_heads(sizes.output, sizes),
        .terms = {.high = 0, .second_high = kAbsent, .low = kAbsent},
        .mask = sizes.mask};
    if (problem.split) {
        const OperandLayout operand(*problem.split, {{sizes.heads * sizes.head_size, true}});
        args.terms = operand.columns.front();
        args.has_bias_columns = operand.has_ones ? 1 : 0;
    }
    return args;
}

}  // namespace

Planned plan_attention(const AttentionProblem& problem, const Target& target) {
    const AttentionSizes sizes(problem);
    const AttentionTiling tiling = choose_tiling(problem, sizes, target);
    const AttentionPlacement placement(sizes, tiling, target.board);

    PlanBuilder plan("attention", target, placement.cores());
    plan.input(kQuerySlot, problem.query);
    plan.input(kKeySlot, problem.key);
    plan.input(kValueSlot, problem.value);
    if (problem.mask) {
        plan.input(kMaskSlot, *problem.mask);
    }
    plan.output(kOutputSlot, sizes.output);
    declare(plan, buffers_of(problem, sizes, tiling));
    for (std::uint32_t semaphore = 0; semaphore < kSemaphoreCount; ++semaphore) {
        plan.semaphore(semaphore);
    }

    const Schedule schedule = schedule_of(sizes, tiling);
    const std::uint32_t has_mask = flag(problem.mask.has_value());
    const std::uint32_t output_terms = problem.split ? 2 : 1;
    const auto work_of = [&](CoreCoord core) { return placement.work_of(core); };
    plan.reader("attention/kernels/reader.cpp")
        .tensors({kQuerySlot, kKeySlot, kValueSlot, kMaskSlot})
        .constants(ReaderConstants{has_mask})
        .common_args(reader_args(problem, sizes, schedule))
        .core_args(work_of);
    plan.writer("attention/kernels/writer.cpp")
        .tensors({kMaskSlot, kOutputSlot})
        .constants(WriterConstants{has_mask, output_terms, flag(problem.precise)})
        .common_args(writer_args(problem, sizes, schedule))
        .core_args(work_of);
    plan.compute(problem.precise ? "attention/kernels/precise.cpp" : "attention/kernels/compute.cpp",
                 {.math_fidelity = sizes.fidelity, .fp32_dest_acc_en = true, .bfp8_pack_precise = true})
        .for_small_code()
        .with_own_routines(!problem.precise && problem.query.format != DataFormat::Float32)
        .define("EXP_SCALE_BITS", std::bit_cast<std::uint32_t>(sizes.exponent_scale))
        .constants(ComputeConstants{.is_fp32 = flag(problem.query.format == DataFormat::Float32),
                                    .has_mask = has_mask,
                                    .broadcasts_mask = sizes.mask.is_broadcast,
                                    .scaling = sizes.scaling,
                                    .truncates_scores = flag(problem.truncate_scores),
                                    .approximates = flag(problem.approximate),
                                    .output_terms = output_terms})
        .common_args(ComputeArgs{schedule, std::bit_cast<std::uint32_t>(sizes.scale)})
        .core_args(work_of);
    // A tile of scores takes at least this many calls on its way to the weighted sum.
    const std::uint64_t calls_per_score = 12 + 2 * sizes.head_tiles();
    plan.least_calls(calls_per_score * sizes.matrices() * sizes.query_tiles() * sizes.key_tiles());
    return std::move(plan).finish(tiling.estimated_cycles);
}

}  // namespace tilefuse::ops
