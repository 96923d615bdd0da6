#include "ops/split_operand/plan.h"

#include <algorithm>

#include "ops/common/cost.h"
#include "ops/common/plan_cache.h"
#include "ops/split_operand/layout.h"

namespace tilefuse::ops {
namespace {

namespace split = contract::split;

constexpr double kLoadCycles = 110;
constexpr double kSfpuSumCycles = 220;

/// Whole runs, unless shorter strips would give more cores work.
std::uint32_t strip_k_for(std::uint32_t rows, std::uint32_t k_tiles, std::uint32_t cores) {
    constexpr std::uint32_t kStripsPerCore = 4;
    std::uint32_t strip_k = std::min(k_tiles, split::kRunTiles);
    while (strip_k > 1 && std::uint64_t{rows} * ceil_div(k_tiles, strip_k) < std::uint64_t{kStripsPerCore} * cores) {
        strip_k = ceil_div(strip_k, 2U);
    }
    return strip_k;
}

}  // namespace

std::vector<SplitOperand::Part> SplitProblem::operand_parts() const {
    std::vector<SplitOperand::Part> result;
    for (const PartSpec& part : parts) {
        result.push_back(
            {part.width, precision == Precision::Block || (precision == Precision::HiLo && !part.is_bf16())});
    }
    return result;
}

std::uint32_t SplitProblem::terms() const {
    return std::ranges::any_of(operand_parts(), &SplitOperand::Part::has_low_term) ? 2 : 1;
}

double row_building_cycles(const PartSpecs& parts, std::uint32_t terms) {
    double cycles = 0;
    for (const PartSpec& part : parts) {
        const double sum = kLoadCycles + (part.skip ? kLoadCycles + kSfpuSumCycles : 0);
        cycles += part.tiles() * (terms * sum + (terms - 1) * (kLoadCycles + kSfpuSumCycles));
    }
    return cycles;
}

Planned plan_split_operand(const SplitProblem& problem, const Target& target) {
    const Checks check("split_operand");
    for (const PartSpec& part : problem.parts) {
        check.format("x", part.x, {DataFormat::Float16_b, DataFormat::Float32});
    }
    const Board& board = target.board;
    const OperandLayout layout(problem.precision, problem.operand_parts(), problem.plain_format);
    const TensorSpec output = layout.spec(problem.parts.front().x.shape, problem.memory);
    const split::Constants constants{static_cast<std::uint32_t>(problem.parts.size()), problem.terms()};

    const std::uint32_t rows = row_tiles_of(problem.parts);
    const std::uint32_t k_tiles = k_tiles_of(problem.parts);
    const std::uint32_t strip_k = strip_k_for(rows, k_tiles, board.core_count());
    const split::Args args{.grid_width = board.grid.x,
                           .cores = std::min(board.core_count(), rows * ceil_div(k_tiles, strip_k)),
                           .rows = rows,
                           .k_tiles = k_tiles,
                           .strip_k = strip_k,
                           .output_tiles_per_row = layout.tiles_per_row,
                           .has_ones = layout.has_ones ? 1U : 0U};

    PlanBuilder builder("split_operand", target, first_cores(args.cores, board.grid));
    std::vector<std::uint32_t> input_slots;
    std::vector<split::Part> parts = declare_parts(builder, problem.parts, input_slots);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        parts[index].terms = layout.columns[index];
    }
    builder.output(split::kOutput, output);
    declare_term_building(builder, problem.parts, layout.format);
    builder.tiles(split::kOperand, layout.format, 2 * strip_k * constants.terms);
    builder.tiles(split::kOnes, layout.format, 1);

    builder.reader("split_operand/kernels/reader.cpp")
        .tensors(input_slots)
        .constants(constants)
        .common_args(args, parts);
    builder.compute("split_operand/kernels/compute.cpp", {.fp32_dest_acc_en = true, .bfp8_pack_precise = true})
        .constants(constants)
        .common_args(args, parts);
    builder.writer("split_operand/kernels/writer.cpp")
        .tensors({split::kOutput})
        .constants(constants)
        .common_args(args, parts);

    const double moving = cost::read(problem.parts.front().x.memory, rows * row_bytes_of(problem.parts), board) +
                          cost::write(output.memory, static_cast<double>(output.packed_bytes()), board);
    const double building = rows * row_building_cycles(problem.parts, constants.terms) / args.cores;
    return std::move(builder).finish(std::max(moving, building) + 3 * cost::kRoundTrip);
}

SplitOperand split_operand(const std::vector<InputPart>& parts, Precision precision, const SplitOptions& options) {
    const Checks check("split_operand");
    check.that(precision == Precision::HiLo || precision == Precision::Block,
               "precision must be hilo or block, but is {}", name_of(precision));
    const Input input(check, parts, options.skip);
    const SplitProblem problem{
        .parts = input.specs, .precision = precision, .memory = output_memory(options.memory, input.specs.front().x)};
    return {plan_and_run(plan_split_operand, problem, input.tensors).front(), precision, problem.operand_parts()};
}

}  // namespace tilefuse::ops
