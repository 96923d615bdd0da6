#include "ops/attention/plan.h"

#include <bit>

#include "ops/attention/tiling.h"
#include "ops/split_operand/layout.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

/// The layout of `[B, H, S, D]`.
HeadLayout separate_heads(const TensorSpec& spec, const AttentionSizes& sizes) {
    const std::uint32_t head_pages = ceil_div(spec.rows(), kTileSide) * sizes.head_tiles();
    return {.batch_stride = sizes.heads * head_pages, .head_stride = head_pages, .row_stride = sizes.head_tiles()};
}

/// The layout of the `part`-th H*D columns of `[B, S, columns]`.
HeadLayout merged_heads(const TensorSpec& spec, const AttentionSizes& sizes, std::uint32_t part) {
    const std::uint32_t row_pages = spec.page_grid()[1];
    return {.first_page = part * sizes.heads * sizes.head_tiles(),
            .batch_stride = ceil_div(spec.rows(), kTileSide) * row_pages,
            .head_stride = sizes.head_tiles(),
            .row_stride = row_pages};
}

ReaderArgs reader_args(const AttentionProblem& problem, const AttentionSizes& sizes, const Schedule& schedule,
                       std::uint32_t senders) {
    // About this many reads on the whole chip keep memory busy. More only starve the senders that are far from it.
    constexpr std::uint32_t kChipReadsInFlight = 440;
    const auto layout_of = [&](const TensorSpec& spec, std::uint32_t part) {
        return problem.fused_heads ? merged_heads(spec, sizes, part) : separate_heads(spec, sizes);
    };
    return {.schedule = schedule,
            .tail_columns = sizes.head_size % kTileSide,
            .reads_in_flight = ceil_div(kChipReadsInFlight, senders),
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

/// The groups fill the grid row by row.
class Placement {
public:
    Placement(const AttentionTiling& tiling, std::uint32_t rounds, const Board& board)
        : tiling_(tiling), rounds_(rounds), groups_across_(board.grid.x / tiling.group.x) {}

    CoreRangeSet cores() const {
        const CoreCoord size = tiling_.group;
        CoreRangeSet cores = first_cores(tiling_.groups, {groups_across_, tiling_.groups});
        for (CoreRange& range : cores) {
            range = {{range.start.x * size.x, range.start.y * size.y},
                     {(range.end.x + 1) * size.x - 1, (range.end.y + 1) * size.y - 1}};
        }
        return cores;
    }

    /// Senders lie along diagonals, so that their reads share few links.
    Work work_of(CoreCoord core) const {
        const CoreCoord size = tiling_.group;
        const CoreCoord place{core.x / size.x, core.y / size.y};
        const contract::Rectangle group{place.x * size.x, place.y * size.y, size.x, size.y};
        const std::uint32_t member = (core.y - group.y) * size.x + core.x - group.x;
        const contract::Span run = contract::share_of(rounds_, tiling_.groups, place.y * groups_across_ + place.x);
        const std::uint32_t later = rounds_to_put_off(run);
        return {.rounds = {run.first + later, run.count - later},
                .later_rounds = {run.first, later},
                .member = member,
                .group = {group, group.x + place.y % size.x, group.y + place.x % size.y},
                .mask = mask_sharers(core, member)};
    }

private:
    /// At the start all groups wait for memory. A short first pass would soon have to wait again, so it goes last.
    std::uint32_t rounds_to_put_off(contract::Span run) const {
        const std::uint32_t in_first_head = round_up(run.first, tiling_.head_rounds) - run.first;
        return 2 * in_first_head < run.count ? in_first_head : 0;
    }

    Sharers mask_sharers(CoreCoord core, std::uint32_t member) const {
        const std::uint32_t sender = (member + 1) % tiling_.groups;
        if (!tiling_.shares_mask) {
            return {{core.x, core.y, 1, 1}, core.x, core.y};
        }
        if (groups_across_ == 1) {
            return {{core.x, 0, 1, tiling_.groups}, core.x, sender};
        }
        return {{0, core.y, tiling_.groups, 1}, sender, core.y};
    }

    AttentionTiling tiling_;
    std::uint32_t rounds_;
    std::uint32_t groups_across_;
};

constexpr std::uint32_t flag(bool value) { return value ? 1 : 0; }

}  // namespace

Plan plan_attention(const AttentionProblem& problem, const Target& target) {
    const AttentionSizes sizes(problem);
    const AttentionTiling tiling = choose_tiling(problem, sizes, target);
    const Placement placement(tiling, sizes.batches * sizes.heads * tiling.head_rounds, target.board);

    PlanBuilder plan("attention", target, placement.cores());
    plan.input(kQuerySlot, problem.query);
    plan.input(kKeySlot, problem.key);
    plan.input(kValueSlot, problem.value);
    if (problem.mask) {
        plan.input(kMaskSlot, *problem.mask);
    }
    plan.output(kOutputSlot, sizes.output);
    declare(plan, buffers_of(problem, sizes, tiling));
    for (const Semaphore semaphore : {kChunkRequested, kChunkDelivered, kMaskRequested, kMaskDelivered}) {
        plan.semaphore(semaphore);
    }

    const Schedule schedule{.heads = sizes.heads,
                            .head_tiles = sizes.head_tiles(),
                            .query_tiles = sizes.query_tiles(),
                            .key_tiles = sizes.key_tiles(),
                            .tail_keys = sizes.keys % kTileSide,
                            .chunk_tiles = tiling.chunk_tiles,
                            .head_rounds = tiling.head_rounds,
                            .pass_rounds = tiling.pass_rounds};
    const std::uint32_t has_mask = flag(problem.mask.has_value());
    const std::uint32_t output_terms = problem.split ? 2 : 1;
    const auto work_of = [&](CoreCoord core) { return placement.work_of(core); };
    plan.reader("attention/kernels/reader.cpp")
        .tensors({kQuerySlot, kKeySlot, kValueSlot, kMaskSlot})
        .constants(ReaderConstants{has_mask})
        .common_args(reader_args(problem, sizes, schedule, tiling.groups))
        .core_args(work_of);
    plan.writer("attention/kernels/writer.cpp")
        .tensors({kMaskSlot, kOutputSlot})
        .constants(WriterConstants{has_mask, output_terms})
        .common_args(writer_args(problem, sizes, schedule))
        .core_args(work_of);
    plan.compute("attention/kernels/compute.cpp",
                 {.math_fidelity = sizes.fidelity, .fp32_dest_acc_en = true, .bfp8_pack_precise = true})
        .constants(ComputeConstants{.is_fp32 = flag(problem.query.format == DataFormat::Float32),
                                    .has_mask = has_mask,
                                    .scaling = sizes.scaling,
                                    .truncates_scores = flag(problem.truncate_scores),
                                    .approximates = flag(problem.approximate),
                                    .output_terms = output_terms})
        .common_args(ComputeArgs{schedule, std::bit_cast<std::uint32_t>(sizes.scale)})
        .core_args(work_of);
    return std::move(plan).finish(tiling.estimated_cycles);
}

}  // namespace tilefuse::ops
