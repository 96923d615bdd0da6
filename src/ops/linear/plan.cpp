#include "ops/linear/plan.h"

#include "ops/linear/tiling.h"
#include "ops/split_operand/plan.h"
#include "tilefuse/core/board_timing.h"

namespace tilefuse::ops {
namespace {

namespace split = contract::split;
namespace schedule = contract::linear;

static_assert(static_cast<int>(Activation::GeluApproximate) == static_cast<int>(schedule::Activation::GeluApproximate));

double activation_cycles(Activation activation, DataFormat format) {
    using chip::SfpuMode;
    const bool is_fp32 = format == DataFormat::Float32;
    const SfpuMode mode = is_fp32 ? SfpuMode::Fp32 : SfpuMode::Bf16;
    switch (activation) {
        case Activation::Silu:
            return chip::sfpu_tile_cycles("silu", SfpuMode::Fp32);
        case Activation::Gelu:
            return chip::sfpu_tile_cycles("gelu", mode);
        case Activation::GeluTanh:
            return chip::sfpu_tile_cycles("gelu tanh", is_fp32 ? mode : SfpuMode::Approximate);
        case Activation::GeluApproximate:
            return chip::sfpu_tile_cycles("gelu", SfpuMode::Approximate);
        default:
            return 0;
    }
}

Product product_of(const LinearProblem& problem) {
    Product product{.rows = row_tiles_of(problem.parts),
                    .k = k_tiles_of(problem.parts),
                    .columns = problem.output.page_grid()[1],
                    .input = {problem.term_format, problem.parts.front().x.memory, problem.input_terms},
                    .weights = {problem.weights.format, problem.weights.memory, problem.weight_terms},
                    .output = {problem.output.format, problem.output.memory},
                    .fidelity = problem.fidelity,
                    .has_bias = problem.has_bias,
                    .activation_cycles = activation_cycles(problem.activation, problem.output.format)};
    if (problem.builds_terms) {
        product.building = {row_building_cycles(problem.parts, problem.input_terms), row_bytes_of(problem.parts),
                            term_building_bytes(problem.parts, problem.term_format)};
    }
    return product;
}

void declare_buffers(PlanBuilder& builder, const LinearProblem& problem, const Tiling& tiling) {
    const schedule::Args& args = tiling.args;
    builder.tiles(split::kOperand, problem.term_format, args.rows.slots * args.rows.slot_tiles);
    builder.tiles(schedule::kWeights, problem.weights.format, args.columns.slots * args.columns.slot_tiles);
    builder.tiles(schedule::kResults, problem.output.format, tiling.result_slots * args.piece_tiles());
    // These two are declared even if unused, so that linears of any size share their binaries.
    builder.tiles(split::kOnes, problem.term_format, args.rows.strip);
    builder.exact_tiles(schedule::kPartialSums, args.sum_tiles);
    if (problem.builds_terms) {
        declare_term_building(builder, problem.parts, problem.term_format);
    }
    for (std::uint32_t id = 0; id < schedule::kSemaphoreCount; ++id) {
        builder.semaphore(id);
    }
}

}  // namespace

Plan plan_linear(const LinearProblem& problem, const Target& target) {
    problem.output.validate(target.board);
    const std::uint32_t output_bytes = std::min(l1_bytes_of(problem.output, target.board), target.l1_bytes);
    const std::optional<Tiling> tiling =
        choose_tiling(product_of(problem), target.board, target.l1_bytes - output_bytes);
    if (!tiling) {
        Checks("linear").fail(
            "the problem is too large: {} bytes of each core's L1 are free, too few for the buffers and an output of "
            "{}",
            target.l1_bytes, problem.output);
    }
    const schedule::Args& args = tiling->args;

    PlanBuilder builder("linear", target, {{{0, 0}, {args.width - 1, args.height - 1}}});
    std::vector<std::uint32_t> input_slots{split::kOutput};
    const std::vector<split::Part> parts = declare_parts(builder, problem.parts, input_slots);
    builder.input(split::kWeight, problem.weights);
    builder.output(split::kOutput, problem.output);
    declare_buffers(builder, problem, *tiling);

    // NoC 0 reads DRAM faster and NoC 1 writes it faster, so the held operand, whose kernel writes, takes NoC 1.
    const bool holds_input = args.holds_input != 0;
    const schedule::InputConstants reading{{static_cast<std::uint32_t>(parts.size()), problem.input_terms},
                                           problem.builds_terms ? 1U : 0U};
    builder.data_movement("linear/kernels/input.cpp", holds_input ? kWriterConfig : kReaderConfig)
        .tensors(input_slots)
        .constants(reading)
        .common_args(args, parts);
    builder.data_movement("linear/kernels/weights.cpp", holds_input ? kReaderConfig : kWriterConfig)
        .tensors({split::kOutput, split::kWeight})
        .constants(schedule::WeightConstants{problem.weight_terms})
        .common_args(args);
    builder
        .compute("linear/kernels/compute.cpp",
                 {.math_fidelity = problem.fidelity, .fp32_dest_acc_en = true, .bfp8_pack_precise = true})
        .constants(schedule::ComputeConstants{reading, problem.weight_terms,
                                              static_cast<schedule::Activation>(problem.activation),
                                              problem.output.format == DataFormat::Float32 ? 1U : 0U})
        .common_args(args, parts);
    return std::move(builder).finish(tiling->cycles);
}

}  // namespace tilefuse::ops
