#include "ops/rearrange/plan.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/banded/plan.h"
#include "ops/common/builder.h"
#include "ops/common/checks.h"
#include "ops/common/cost.h"
#include "ops/elementwise/plan.h"
#include "ops/pick/plan.h"
#include "ops/rearrange/contract.h"
#include "ops/resample/plan.h"

namespace tilefuse::ops {
namespace {

using namespace contract::rearrange;
using Table = std::vector<Entry>;

/// The entries of `offsets` less `shift`, in groups of `extent` that are each padded to whole tiles.
Table table_of(const Offsets& offsets, std::int64_t shift, std::uint32_t extent, std::uint32_t source_columns) {
    const std::size_t padded = round_up(extent, kTileSide);
    Table table(offsets.size() / extent * padded, {Entry::kAbsent, 0, 0});
    for (std::uint32_t index = 0; index < offsets.size(); ++index) {
        if (offsets[index] != Offsets::kAbsent) {
            const std::int64_t offset = offsets[index] - shift;
            table[index / extent * padded + index % extent] = {static_cast<std::uint32_t>(offset / source_columns),
                                                               static_cast<std::uint32_t>(offset % source_columns), 0};
        }
    }
    return table;
}

std::int64_t least_present(const Offsets& offsets) {
    std::int64_t least = INT64_MAX;
    for (std::uint32_t index = 0; index < offsets.size(); ++index) {
        least = offsets[index] == Offsets::kAbsent ? least : std::min(least, offsets[index]);
    }
    return least;
}

/// Sets the runs of entries that go down the source's rows, or else along its columns. Returns how many are present.
double mark_runs(Table& table, bool goes_down) {
    double runs = 0;
    for (std::size_t index = table.size(); index-- > 0;) {
        Entry& entry = table[index];
        const bool is_absent = entry.row == Entry::kAbsent;
        const auto continues_in = [&](const Entry& next) {
            if (is_absent || next.row == Entry::kAbsent) {
                return entry.row == next.row;
            }
            return next.row == entry.row + flag(goes_down) && next.column == entry.column + flag(!goes_down);
        };
        entry.run = (index + 1) % kFaceSide != 0 && continues_in(table[index + 1]) ? table[index + 1].run + 1 : 1;
        runs += entry.run == 1 && !is_absent ? 1 : 0;
    }
    return runs;
}

/// If each row of the output is a part of one of the source's that starts at a tile, or zeros: that, for the kernel
/// that moves rows in a fraction of the time.
std::optional<Resampling> as_whole_rows(const Selection& selection, const Table& rows, float fill) {
    const TensorSpec& source = selection.source.spec;
    if (!selection.columns.steps_by(1) || (std::bit_cast<std::uint32_t>(fill) != 0 && selection.rows.has_absent())) {
        return std::nullopt;
    }
    Resampling resampling{.name = "rearrange", .positions = static_cast<std::uint32_t>(rows.size())};
    resampling.entries.reserve(rows.size());
    for (const Entry& entry : rows) {
        if (entry.row == Entry::kAbsent) {
            resampling.entries.push_back({contract::resample::Entry::kZeros, 0});
        } else if (entry.column % kTileSide != 0 || entry.column + selection.columns.size() > source.columns()) {
            return std::nullopt;
        } else {
            resampling.entries.push_back(
                {entry.row / source.rows() * round_up(source.rows(), kTileSide) + entry.row % source.rows(),
                 entry.column / kTileSide});
        }
    }
    return resampling;
}

struct RearrangeProblem {
    /// The sources, and then the tables.
    std::vector<TensorSpec> inputs;
    TensorSpec output;
    bool transposes = false;
    std::uint32_t fill_word = 0;
    double blocks = 0;

    bool operator==(const RearrangeProblem&) const = default;
};

/// Of the processor that has the most units.
double cycles_with(std::uint32_t bands, const RearrangeProblem& problem, const Board& board) {
    constexpr double kBlockCycles = 200;
    constexpr double kUnitCycles = 2 * cost::kRoundTrip + 600;
    const double units = static_cast<double>(problem.output.page_count()) * bands;
    return std::ceil(units / (kProcessors * board.core_count())) *
           (kUnitCycles + kBlockCycles * problem.blocks / units);
}

std::uint32_t best_bands(const RearrangeProblem& problem, const Board& board) {
    return std::ranges::min({1U, 2U, 4U, 8U, 16U, 32U}, {},
                            [&](std::uint32_t bands) { return cycles_with(bands, problem, board); });
}

/// Element by element, if that is faster than so many small blocks.
std::optional<Stored> add_picked(Lowering& lowering, const std::vector<Selection>& selections,
                                 const RearrangeProblem& blocks, float fill) {
    /// The host lists each element, and the room for a unit's sources has to fit.
    constexpr std::uint32_t kMostTiles = 1 << 15;
    constexpr std::uint32_t kLeastL1Bytes = 1 << 19;
    /// A block that the processor copies takes so much longer than one that the NoC does.
    constexpr double kSlowdown = 2;
    const Target& target = lowering.target();
    if (blocks.output.page_count() > kMostTiles || target.l1_bytes < kLeastL1Bytes) {
        return std::nullopt;
    }
    Picking picking{.name = "rearrange", .shape = blocks.output.shape, .fill = fill};
    std::ranges::transform(selections, std::back_inserter(picking.sources), &Selection::source);
    picking.origin_of = [&](std::uint32_t row, std::uint32_t column) -> std::optional<Picking::Origin> {
        for (std::uint32_t index = 0; const auto& [source, rows, columns] : selections) {
            if (rows[row] != Offsets::kAbsent && columns[column] != Offsets::kAbsent) {
                return {{index, static_cast<std::uint32_t>(rows[row] + columns[column])}};
            }
            ++index;
        }
        return std::nullopt;
    };
    return add_picking(lowering, picking,
                       kSlowdown * cycles_with(best_bands(blocks, target.board), blocks, target.board));
}

Planned plan_rearrangement(const RearrangeProblem& problem, const Target& target) {
    const Board& board = target.board;
    const DataFormat format = problem.output.format;
    const auto [tile_rows, row_tiles] = problem.output.page_grid();
    const std::uint32_t free_bytes = target.l1_bytes - std::min(l1_bytes_of(problem.output, board), target.l1_bytes);
    const std::uint32_t bands = best_bands(problem, board);
    const Args args{
        .grid_width = board.grid.x,
        .cores = std::min(board.core_count(), problem.output.page_count() * bands),
        .bands = bands,
        .tile_rows = tile_rows,
        .row_tiles = row_tiles,
        .cache_slots = std::clamp(free_bytes / 2 / kProcessors / tile_bytes(format), 1U, contract::kMostCacheSlots),
        .fill_word = problem.fill_word};

    PlanBuilder plan("rearrange", target, first_cores(args.cores, board.grid));
    std::vector<std::uint32_t> slots{kOutput, kTables};
    std::vector<Source> sources;
    for (const TensorSpec& spec : std::span(problem.inputs).first(problem.inputs.size() - 1)) {
        plan.input(slots.emplace_back(kFirstSource + sources.size()), spec);
        sources.push_back(
            {spec.rows(), spec.columns(), spec.batches() > 1 ? round_up(spec.rows(), kTileSide) - spec.rows() : 0});
    }
    plan.input(kTables, problem.inputs.back());
    plan.output(kOutput, problem.output);
    for (Constants constants{static_cast<std::uint32_t>(sources.size()), flag(problem.transposes), 0};
         constants.processor < kProcessors; ++constants.processor) {
        const auto own = [&](contract::rearrange::Buffer buffer) { return buffer_of(buffer, constants.processor); };
        plan.exact_tiles(own(kBuilt), format, 2);
        if (problem.transposes) {
            plan.tiles(own(kTurned), format, 2);
        }
        plan.tiles(own(kCache), format, args.cache_slots);
        plan.tiles(own(kFill), format, 1);
        plan.pages(own(kEntries), kPageBytes, 2 * constants.sources);
        plan.data_movement("rearrange/kernels/mover.cpp", constants.processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors(slots)
            .constants(constants)
            .common_args(args, sources);
    }
    if (problem.transposes) {
        plan.compute("rearrange/kernels/compute.cpp", {.fp32_dest_acc_en = true}).common_args(args);
    }
    return std::move(plan).finish(cycles_with(bands, problem, board));
}

}  // namespace

std::uint32_t fill_word_of(float value, DataFormat format) {
    return format == DataFormat::Float32 ? std::bit_cast<std::uint32_t>(value) : to_bfloat16(value) * 0x10001U;
}

Stored add_rearrangement(Lowering& lowering, const std::vector<Selection>& selections, const Shape& shape, float fill) {
    const Checks check("rearrange");
    const TensorSpec output{shape, selections.front().source.spec.format};
    output.validate(lowering.target().board);
    std::vector<Stored> inputs;
    for (const Selection& selection : selections) {
        const Stored& source = selection.source;
        check.tiled("the input", source.spec, {DataFormat::Float16_b, DataFormat::Float32});
        check.format("each input", source.spec, {output.format});
        inputs.push_back(source);
    }
    if (const auto tiles = inputs.size() == 1 ? find_tiles(selections.front(), shape) : std::nullopt;
        tiles && tiles->is_turned) {
        return add_tile_copy(lowering, inputs.front(), *tiles, shape);
    }
    std::vector<std::pair<Table, Table>> tables;
    for (const auto& [source, rows, columns] : selections) {
        // Either may be negative. Once the columns start at 0, the rows are those of real elements.
        const std::int64_t shift = least_present(columns);
        const std::uint32_t width = source.spec.columns();
        tables.emplace_back(table_of(rows, shift == INT64_MAX ? least_present(rows) : -shift, output.rows(), width),
                            table_of(columns, shift, output.columns(), width));
    }
    const auto mark = [&](bool transposes) {
        double blocks = 0;
        for (auto& [rows, columns] : tables) {
            blocks += mark_runs(rows, !transposes) * mark_runs(columns, transposes);
        }
        return blocks;
    };
    const bool transposes = mark(true) < mark(false);
    const double blocks = mark(transposes);

    // A tile of few blocks is copied faster as those.
    constexpr double kFewBlocks = 12;
    const auto resampling = selections.size() == 1 && !transposes
                                ? as_whole_rows(selections.front(), tables.front().first, fill)
                                : std::nullopt;
    if (resampling && blocks > kFewBlocks * output.page_count()) {
        return add_resampling(lowering, inputs.front(), shape, *resampling);
    }
    const double cycles = cycles_with(1, {.output = output, .blocks = blocks}, lowering.target().board);
    if (const auto banded =
            resampling ? add_banded(lowering, inputs.front(), shape, *resampling, cycles) : std::nullopt) {
        return *banded;
    }
    if (const auto picked = add_picked(lowering, selections, {.output = output, .blocks = blocks}, fill)) {
        return *picked;
    }

    Table entries;
    for (const auto& [rows, columns] : tables) {
        entries.insert(entries.end(), rows.begin(), rows.end());
        entries.insert(entries.end(), columns.begin(), columns.end());
    }
    inputs.push_back(lowering.upload_table(std::as_bytes(std::span(entries)), kPageBytes));
    const std::uint32_t fill_word = fill_word_of(fill, output.format);
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_rearrangement, {specs, outputs.front(), transposes, fill_word, blocks}, target);
    };
    return lowering.add_step(std::move(inputs), {output}, planner).front();
}

}  // namespace tilefuse::ops
