#include "ops/matmul/plan.h"

#include <bit>

#include "ops/matmul/tiling.h"
#include "ops/split_operand/plan.h"

namespace tilefuse::ops {
namespace {

namespace split = contract::split;
namespace schedule = contract::matmul;

bool joins_stack(const MatmulProblem& problem) {
    return problem.right_is == MatmulProblem::Right::Activation && problem.right.batches() > 1 &&
           problem.parts.front().x.batches() == 1;
}

bool has_panes(const MatmulProblem& problem) { return problem.windows && problem.windows->are_panes; }

schedule::Residual residual_of(const MatmulProblem& problem) {
    using enum schedule::Residual;
    return !problem.residual ? None : problem.adds_last ? Last : First;
}

schedule::Panes panes_of(const Tiling& tiling) {
    using enum schedule::Panes;
    return !tiling.panes ? None : left_sharers(tiling.args) > 1 ? Shared : Own;
}

/// The tile rows that each core has of a tensor which lies as a network's memory plan shards it; or 0.
std::uint32_t shard_rows_of(const TensorSpec& spec, const Board& board) {
    return spec.memory == sharded_by_rows(spec, board) ? spec.memory.shard->shape[0] / kTileSide : 0;
}

Product product_of(const MatmulProblem& problem, const Board& board) {
    const std::uint32_t bundles = problem.windows ? problem.windows->bundles : 1;
    const std::uint32_t batches = problem.right.batches();
    const auto [rows, columns] = problem.output.page_grid();
    Product product{.rows = rows / batches,
                    .k = k_tiles_of(problem.parts),
                    .columns = columns / bundles,
                    .left = {problem.term_format, problem.parts.front().x.memory, problem.left_terms},
                    .right = {problem.right.format, problem.right.memory, problem.right_terms},
                    .output = {problem.output.format, problem.output.memory},
                    .fidelity = problem.fidelity,
                    .has_bias = problem.has_bias,
                    .epilogue_cycles = problem.epilogue.tile_cycles,
                    .batches = batches * bundles,
                    .has_residual = problem.residual.has_value(),
                    .most_piece_tiles = problem.epilogue.routine.tiles(),
                    .has_left_bias = problem.has_left_bias,
                    .normalises = problem.norm_eps.has_value()};
    for (const PartSpec& part : problem.parts) {
        product.left.memory = part.x.memory.buffer_type == BufferType::Dram ? part.x.memory : product.left.memory;
    }
    if (joins_stack(problem)) {
        product.columns *= std::exchange(product.batches, 1);
    }
    if (has_panes(problem)) {
        product.right.terms = problem.windows->pane_taps();
        product.k = ceil_div(product.k, bundles);
    } else if (problem.windows) {
        product.window_cycles = problem.windows->tile_cycles().in_turn();
        const contract::windows::Geometry& geometry = problem.windows->geometry;
        product.group_tiles = ceil_div(geometry.taps() * geometry.faces_of(0), 2U);
        // Neighbouring cores read some of the same lines.
        constexpr double kOverlap = 1.8;
        product.window_reads =
            std::min(1.0, kOverlap * geometry.down.stride * geometry.across.stride / geometry.taps());
        product.split_window_cycles = problem.windows->tile_cycles().side_by_side();
        product.staging_cycles = problem.windows->staging_cycles();
    }
    if (!has_panes(problem) && product.batches == 1) {
        for (const TensorSpec& spec :
             {problem.parts.front().x, problem.residual.value_or(problem.output), problem.output}) {
            product.shard_rows = std::max(product.shard_rows, shard_rows_of(spec, board));
        }
    }
    if (problem.builds_terms) {
        product.building = {row_building_cycles(problem.parts, problem.left_terms), row_bytes_of(problem.parts),
                            term_building_bytes(problem.parts, problem.term_format)};
    }
    return product;
}

/// The cheapest of all cuts into panes, if there are any.
std::optional<Tiling> tiling_of(const MatmulProblem& problem, const Board& board, std::uint32_t l1_bytes) {
    Product product = product_of(problem, board);
    if (!has_panes(problem)) {
        return choose_tiling(product, board, l1_bytes);
    }
    std::optional<Tiling> best;
    const PartSpec& last = problem.parts.back();
    for (const Panes& panes :
         cuts_into_panes(*problem.windows, (k_tiles_of(problem.parts) - last.tiles()) * kTileSide + last.width,
                         product.most_piece_tiles, problem.output)) {
        product.panes = &panes;
        product.rows = panes.count;
        if (const auto tiling = choose_tiling(product, board, l1_bytes);
            tiling && (!best || tiling->cycles < best->cycles)) {
            best = tiling;
            best->panes = panes;
        }
    }
    return best;
}

/// Some are declared even if unused, so that products of any size share their binaries.
void declare_buffers(PlanBuilder& builder, const MatmulProblem& problem, const Tiling& tiling) {
    const schedule::Args& args = tiling.args;
    const schedule::Norm norm = norm_of(args, problem.norm_eps.has_value());
    const std::uint32_t left_bytes = tile_bytes(problem.term_format);
    const std::uint32_t page_bytes = tiling.panes ? contract::panes::kPageBytes : left_bytes;
    builder.pages(schedule::kLeft, page_bytes,
                  (norm == schedule::Norm::Own ? 1 : args.rows.slots) * args.rows.slot_tiles, problem.term_format);
    if (tiling.panes) {
        const RoomBytes rooms = room_bytes(args, *tiling.panes);
        builder.tiles(schedule::kImageRoom, problem.term_format, rooms.image / left_bytes);
        builder.tiles(schedule::kOutputRoom, problem.term_format, rooms.output / left_bytes);
    }
    if (problem.norm_eps) {
        builder.tiles(schedule::kUnnormalised, problem.term_format,
                      (norm == schedule::Norm::Own ? args.rows.slots : 1) * args.rows.slot_tiles);
        builder.tiles(schedule::kNormalised, problem.term_format, norm == schedule::Norm::Own ? 1 : args.k_tiles);
        builder.tiles(schedule::kShift, problem.term_format, 1);
        builder.tiles(schedule::kCentred, DataFormat::Float32, args.k_tiles);
        builder.tiles(schedule::kFactors, DataFormat::Float32, 2);
    }
    builder.tiles(schedule::kRight, problem.right.format, args.columns.slots * args.columns.slot_tiles);
    builder.tiles(schedule::kResults, problem.output.format, tiling.result_slots * args.piece_tiles());
    builder.pages(schedule::kOnes, page_bytes, args.ones_tiles() * left_bytes / page_bytes, problem.term_format);
    builder.exact_tiles(schedule::kPartialSums, DataFormat::Float32, args.sum_tiles);
    if (args.slices > 1) {
        builder.tiles(schedule::kGathered, DataFormat::Float32, args.gathered_tiles());
    }
    builder.tiles(schedule::kResidual, DataFormat::Float16_b,
                  problem.residual ? args.residual_slots() * args.piece_tiles() : 1);
    if (problem.residual) {
        builder.tiles(schedule::kZeros, DataFormat::Float16_b, 1);
    }
    if (problem.builds_terms) {
        declare_term_building(builder, problem.parts, problem.term_format);
    }
    for (std::uint32_t id = 0; id < schedule::kSemaphoreCount; ++id) {
        builder.semaphore(id);
    }
}

/// Bands, if the cores then read much less of an image in DRAM.
schedule::RowOrder row_order(const schedule::Args& args, const MatmulProblem& problem) {
    constexpr std::uint32_t kLeastBandTiles = 4;
    constexpr double kLeastSaving = 1.2;
    if (!problem.windows || has_panes(problem) || problem.builds_terms ||
        problem.parts.front().x.memory.buffer_type != BufferType::Dram) {
        return {};
    }
    const contract::windows::Geometry& geometry = problem.windows->geometry;
    const std::uint32_t line_tiles = (geometry.across.output + kTileSide / 2) / kTileSide;
    const std::uint32_t band_tiles = round_up(kLeastBandTiles, args.rows.strip);
    // Rows that meet the same block of K one after the other, and the tile rows that they need beside their own.
    const double rows = ceil_div(own_rows(args), args.k_block < args.k_tiles ? args.rows.panels : 1);
    const double more_lines = (geometry.down.kernel - 1.0) / geometry.down.stride;
    const double plain = rows + more_lines * std::min<double>(rows, line_tiles);
    const double banded = (rows / band_tiles + more_lines) * (band_tiles + (geometry.across.kernel > 1 ? 2 : 0));
    if (line_tiles <= band_tiles || geometry.down.dilation > 1 || plain < kLeastSaving * banded) {
        return {};
    }
    return {args.rows.tiles / line_tiles, line_tiles, band_tiles};
}

/// DRAM lies in two columns of the chip, and NoC 0 takes what is read along their rows first. Cores that all stand
/// between the two would get it all over the same links, so a rectangle lies across the second column, as evenly as it
/// can.
std::uint32_t first_column(std::uint32_t width, const Board& board) {
    constexpr std::uint32_t kColumnsBetween = 7;
    return std::min(kColumnsBetween - width / 2, board.grid.x - width);
}

/// What the choice of a tiling leaves to the engine's operands.
void complete(schedule::Args& args, const MatmulProblem& problem) {
    const PartSpec& left = problem.parts.front();
    args.rows.batch_step = left.x.batches() > 1 ? args.rows.tiles : 0;
    args.row_pages = problem.output.page_grid()[1];
    args.joins_stack = flag(joins_stack(problem));
    const bool is_side_by_side = args.row_pages != args.columns.tiles;
    args.columns.batch_step = is_side_by_side ? args.columns.tiles : problem.right.page_count() / args.batches;
    args.output_batch_step = is_side_by_side ? args.columns.tiles : args.rows.tiles * args.row_pages;
    args.order = row_order(args, problem);
    args.norm = {std::bit_cast<std::uint32_t>(1.0F / static_cast<float>(left.width)),
                 std::bit_cast<std::uint32_t>(problem.norm_eps.value_or(0))};
    args.k_tail = problem.right_is == MatmulProblem::Right::Weight ? 0 : left.width % kTileSide;
}

}  // namespace

Planned plan_matmul(const MatmulProblem& problem, const Target& target) {
    problem.output.validate(target.board);
    const DataFormat image_format = problem.parts.front().x.format;
    std::uint32_t free_bytes = target.l1_bytes;
    const auto take = [&](std::uint32_t bytes) { free_bytes -= std::min(bytes, free_bytes); };
    take(l1_bytes_of(problem.output, target.board) + tile_bytes(DataFormat::Float16_b));
    std::optional<Windows> windows = has_panes(problem) ? std::nullopt : problem.windows;
    const std::uint32_t cache_tiles = windows ? windows->size_cache(image_format, free_bytes / 4) : 0;
    const std::uint32_t staging_tiles = windows ? windows->size_batch(image_format, free_bytes / 16) : 0;
    take((cache_tiles + 2 * staging_tiles) * tile_bytes(image_format));
    std::optional<Tiling> tiling = tiling_of(problem, target.board, free_bytes);
    if (!tiling) {
        return DoesNotFit{fmt::format(
            "{}: the problem is too large: {} bytes of each core's L1 are free, too few for the buffers and an output "
            "of {}",
            problem.name, target.l1_bytes, to_string(problem.output))};
    }
    schedule::Args& args = tiling->args;
    const std::optional<Panes>& panes = tiling->panes;
    complete(args, problem);
    args.left = first_column(args.width, target.board);

    PlanBuilder builder(problem.name, target, {{{args.left, 0}, {args.left + args.width - 1, args.height - 1}}});
    std::vector<std::uint32_t> left_slots{schedule::kOutputSlot, schedule::kResidualSlot};
    const std::vector<split::Part> parts = declare_parts(builder, problem.parts, left_slots);
    builder.input(schedule::kRightSlot, problem.right);
    if (problem.residual) {
        builder.input(schedule::kResidualSlot, *problem.residual);
    }
    builder.output(schedule::kOutputSlot, problem.output);
    declare_buffers(builder, problem, *tiling);

    // NoC 0 reads DRAM faster and NoC 1 writes it faster, so the held operand, whose kernel writes, takes NoC 1.
    const schedule::Norm norm = norm_of(args, problem.norm_eps.has_value());
    const std::uint32_t has_slices = flag(args.slices > 1);
    const bool holds_left = args.holds_left != 0;
    const schedule::Duties held{1, args.has_residual, has_slices};
    const schedule::Duties streamed{};
    const split::Constants part_constants{static_cast<std::uint32_t>(parts.size()), problem.left_terms};
    const schedule::RightConstants right{panes ? problem.windows->pane_taps() : problem.right_terms,
                                         flag(problem.right_is == MatmulProblem::Right::TransposedActivation)};
    KernelBuilder& left = builder.data_movement("matmul/kernels/left.cpp", holds_left ? kWriterConfig : kReaderConfig)
                              .tensors(left_slots)
                              .constants(schedule::LeftConstants{part_constants, flag(problem.builds_terms),
                                                                 flag(windows.has_value()), args.splits_windows, norm,
                                                                 panes_of(*tiling), holds_left ? held : streamed})
                              .common_args(args, parts);
    if (windows) {
        builder.tiles(schedule::kWindowCache, image_format, cache_tiles);
        builder.tiles(schedule::kWindowStaging, image_format, 2 * staging_tiles);
        left.more_common_args(windows->geometry);
    }
    KernelBuilder& right_mover =
        builder.data_movement("matmul/kernels/right.cpp", holds_left ? kReaderConfig : kWriterConfig)
            .tensors({schedule::kOutputSlot, schedule::kRightSlot, schedule::kResidualSlot})
            .constants(schedule::RightMoverConstants{right, args.splits_windows, flag(panes.has_value()),
                                                     holds_left ? streamed : held})
            .common_args(args);
    if (args.splits_windows != 0) {
        right_mover.more_common_args(windows->geometry);
    }
    KernelBuilder& compute =
        builder
            .compute("matmul/kernels/compute.cpp",
                     {.math_fidelity = problem.fidelity, .fp32_dest_acc_en = true, .bfp8_pack_precise = true})
            .with_own_routines(problem.epilogue.has_own_routines() || problem.norm_eps)
            .constants(schedule::ComputeConstants{part_constants, flag(problem.builds_terms), norm, right,
                                                  residual_of(problem), problem.epilogue.routine,
                                                  flag(problem.output.format == DataFormat::Float32),
                                                  panes ? panes->source.across.kernel : 0, has_slices})
            .common_args(args, parts)
            .more_common_args(problem.epilogue.scalars);
    if (panes) {
        left.more_common_args(panes->grid).more_common_args(panes->source);
        right_mover.more_common_args(panes->grid);
        compute.more_common_args(panes->taps);
    }
    return std::move(builder).finish(tiling->cycles);
}

Stored add_matmul(Lowering& lowering, const MatmulProblem& problem, std::vector<Stored> inputs) {
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        MatmulProblem placed = problem;
        auto spec = specs.begin() + place_parts(placed.parts, specs);
        placed.right = *spec++;
        placed.residual = spec != specs.end() ? std::optional(*spec) : std::nullopt;
        placed.output = outputs.front();
        return cached_plan(plan_matmul, placed, target);
    };
    const Stored result = lowering.add_step(std::move(inputs), {problem.output}, planner).front();
    // Each core then needs all of the weight.
    constexpr std::uint64_t kMostWeightBytes = 600 << 10;
    if (!has_panes(problem) && problem.right_is == MatmulProblem::Right::Weight &&
        problem.right.packed_bytes() <= kMostWeightBytes) {
        Sequence::Step& step = lowering.sequence().steps.back();
        step.output_shards = Sequence::Shards::Gains;
        step.input_shards = problem.windows ? Sequence::Shards::Loses : Sequence::Shards::Gains;
    }
    if (problem.right_is == MatmulProblem::Right::Weight && !problem.residual && problem.epilogue.is_tame_at_zero()) {
        lowering.allow_widening(result);
    }
    return lowering.computed(result);
}

}  // namespace tilefuse::ops
