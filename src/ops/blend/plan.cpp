#include "ops/blend/plan.h"

#include <algorithm>

#include "ops/blend/contract.h"
#include "ops/common/candidates.h"
#include "ops/common/cost.h"
#include "ops/pick/segments.h"

namespace tilefuse::ops {
namespace {

namespace blends = contract::blend;
constexpr DataFormat kBf16 = DataFormat::Float16_b;

struct BlendProblem {
    /// In the order of their slots.
    std::vector<TensorSpec> inputs = {};
    TensorSpec output;
    /// Where each core's units start, and where the last one's end.
    std::vector<std::uint32_t> bounds = {0};
    std::uint32_t weight_segments = 1;
    double group_cycles = 0;

    bool operator==(const BlendProblem&) const = default;
};

Planned plan_blending(const BlendProblem& problem, const Target& target) {
    constexpr std::uint32_t kMostGroupTiles = 4;
    const Board& board = target.board;
    const std::uint32_t row_tiles = problem.output.page_grid()[1];
    const std::uint32_t groups = ceil_div(row_tiles, kMostGroupTiles);
    const std::uint32_t tiles = ceil_div(row_tiles, groups);
    const std::uint32_t free_bytes = target.l1_bytes - std::min(l1_bytes_of(problem.output, board), target.l1_bytes);
    // With room, a processor can prepare a whole unit while compute serves the other. The slots are primes, so that few
    // strides meet in one.
    const bool has_room = free_bytes >= 128 * tiles * tile_bytes(kBf16);
    const std::uint32_t chunks = has_room ? 4 : 2;
    const blends::Args args{problem.inputs[blends::kUnitSlot].page_bytes(), problem.inputs.front().rows(), row_tiles,
                            tiles, has_room ? 23U : 7U};
    const auto units_of = [&](CoreCoord core) {
        const std::uint32_t index = board.index_of(core);
        return contract::Span{problem.bounds[index], problem.bounds[index + 1] - problem.bounds[index]};
    };

    PlanBuilder plan("blend", target, first_cores(problem.bounds.size() - 1, board.grid));
    for (std::uint32_t slot = 0; slot < problem.inputs.size(); ++slot) {
        plan.input(slot, problem.inputs[slot]);
    }
    plan.output(blends::kOutputSlot, problem.output);
    for (std::uint32_t processor = 0; processor < blends::kProcessors; ++processor) {
        const auto own = [&](blends::Buffer buffer) { return buffer_of(buffer, processor); };
        plan.pages(own(blends::kCounts), blends::kCountBytes, 2);
        plan.tiles(own(blends::kPatterns), kBf16, chunks * blends::kChunkPatterns);
        plan.tiles(own(blends::kSources), kBf16, chunks * blends::kChunkPatterns * tiles);
        plan.tiles(own(blends::kResults), kBf16, 2 * tiles);
        plan.pages(own(blends::kUnits), args.unit_bytes, 2);
        plan.pages(own(blends::kWeights), contract::pick::kSegmentBytes, problem.weight_segments);
        plan.tiles(own(blends::kCache), kBf16, args.cache_slots * tiles);
        plan.data_movement("blend/kernels/mover.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({blends::kSourceSlot, blends::kUnitSlot, blends::kWeightSlot, blends::kOutputSlot})
            .constants(blends::Constants{processor})
            .common_args(args)
            .core_args(units_of);
    }
    plan.compute("blend/kernels/compute.cpp", {.fp32_dest_acc_en = true}).common_args(args).core_args(units_of);
    return std::move(plan).finish((has_room ? 1 : 2) *
                                  std::max(groups * problem.group_cycles, cost::write(problem.output, board)));
}

struct Unit {
    std::vector<std::uint32_t> sources;  ///< the tile rows
    std::vector<std::byte> page;
    std::uint32_t weight_segments = 0;
    double cycles = 0;
};

Unit unit_of(std::uint32_t tile_row, const Array& positions, const TensorSpec& weights, std::uint32_t rows) {
    // By the source's tile row, and by how many taps of the same row have had the same position before.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::pair<Spot, std::uint16_t>>> by_pattern;
    Segments segments;
    const Array::Values& values = positions.values();
    const std::uint32_t tap_step = weights.rows() * kTileSide;
    for (std::uint32_t row = tile_row * kTileSide; row < std::min((tile_row + 1) * kTileSide, rows); ++row) {
        for (std::uint32_t index = row; index < values.size(); index += tap_step) {
            if (values[index] < 0) {
                continue;
            }
            std::uint32_t repeats = 0;
            for (std::uint32_t before = row; before < index; before += tap_step) {
                repeats += flag(values[before] == values[index]);
            }
            const auto position = static_cast<std::uint32_t>(values[index]);
            static const TensorSpec tile{{kTileSide, kTileSide}};
            const Spot weight = spot_of(0, weights, index);
            segments.add(weight);
            by_pattern[{position / kTileSide, repeats}].emplace_back(
                weight, spot_of(0, tile, row % kTileSide * kTileSide + position % kTileSide).byte);
        }
    }
    // A unit with no taps multiplies by a pattern of zeros, as DEST would otherwise be packed unwritten.
    if (by_pattern.empty()) {
        by_pattern.try_emplace({0, 0});
    }
    const std::vector<contract::pick::Read> reads = segments.list_reads();
    Unit unit{.weight_segments = segments.count()};
    std::vector<blends::Pattern> patterns;
    std::vector<blends::Entry> entries;
    for (const auto& [key, own] : by_pattern) {
        patterns.push_back({unit.sources.emplace_back(key.first), static_cast<std::uint32_t>(own.size())});
        for (const auto& [weight, place] : own) {
            entries.push_back({segments.offset_of(weight), place});
        }
    }
    const auto append = [&](const auto& items) {
        std::ranges::copy(std::as_bytes(std::span(items)), std::back_inserter(unit.page));
    };
    append(words_of(
        blends::Unit{tile_row, static_cast<std::uint32_t>(reads.size()), static_cast<std::uint32_t>(patterns.size())}));
    append(reads);
    append(patterns);
    append(entries);
    constexpr double kPatternCycles = 450;
    constexpr double kEntryCycles = 16;
    unit.cycles = 2 * cost::kRoundTrip + kPatternCycles * static_cast<double>(patterns.size()) +
                  kEntryCycles * static_cast<double>(entries.size());
    return unit;
}

}  // namespace

Stored add_blending(Lowering& lowering, const Stored& source, const Array& positions, const Stored& weights,
                    std::uint32_t rows) {
    BlendProblem problem;
    problem.output.shape = {rows, source.spec.columns()};
    std::vector<Unit> units;
    double cycles = 0;
    for (std::uint32_t tile_row = 0; tile_row * kTileSide < rows; ++tile_row) {
        cycles += units.emplace_back(unit_of(tile_row, positions, weights.spec, rows)).cycles;
        problem.weight_segments = std::max(problem.weight_segments, units.back().weight_segments);
    }
    std::ranges::stable_sort(units, {}, &Unit::sources);
    const std::uint32_t cores = lowering.target().board.core_count();
    problem.group_cycles = cycles / (blends::kProcessors * cores);
    std::vector<std::vector<std::byte>> pages;
    for (double dealt = 0; Unit & unit : units) {
        if (!pages.empty() && dealt >= static_cast<double>(problem.bounds.size()) * cycles / cores) {
            problem.bounds.push_back(pages.size());
        }
        dealt += unit.cycles;
        pages.push_back(std::move(unit.page));
    }
    problem.bounds.push_back(pages.size());
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        BlendProblem placed = problem;
        placed.inputs = specs;
        placed.output = outputs.front();
        return cached_plan(plan_blending, placed, target);
    };
    return lowering.computed(
        lowering.add_step({source, lowering.upload_table(pages), weights}, {problem.output}, planner).front());
}

}  // namespace tilefuse::ops
