#include "ops/banded/plan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "ops/banded/contract.h"
#include "ops/common/builder.h"
#include "ops/common/cost.h"

namespace tilefuse::ops {
namespace {

namespace bands = contract::banded;

constexpr std::uint32_t kMostSources = 12;
constexpr std::uint32_t kMostPatternTiles = 32;
constexpr std::uint32_t kMostRunItems = 256;

/// An element of a pattern that is not zero. Its place counts through the pattern's tiles, row by row.
struct Weight {
    std::uint32_t place;
    std::uint32_t bits;

    auto operator<=>(const Weight&) const = default;
};

struct Block {
    std::uint32_t first_row;
    std::vector<std::uint32_t> sources;  ///< their first pages
};

/// The output in blocks of so many tile rows, by their patterns and by the rows that they really have.
struct Cut {
    std::uint32_t rows = 0;
    std::uint32_t sources = 1;
    std::map<std::pair<std::vector<Weight>, std::uint32_t>, std::vector<Block>> blocks = {};
    bool has_short_weights = true;  ///< of which HiFi2 takes all bits

    DataFormat format() const { return has_short_weights ? DataFormat::Float16_b : DataFormat::Float32; }
};

/// Nothing if some block needs too many sources.
std::optional<Cut> cut_into_blocks(const Resampling& resampling, const TensorSpec& source, const TensorSpec& output,
                                   std::uint32_t rows) {
    constexpr std::uint32_t kLowBits = (1U << 17) - 1;
    const std::uint32_t tile_rows = output.page_grid()[0];
    const std::uint32_t source_row_tiles = source.page_grid()[1];
    const std::uint32_t end = (output.batches() - 1) * round_up(output.rows(), kTileSide) + output.rows();
    Cut cut{rows};
    for (std::uint32_t first = 0; first < tile_rows; first += rows) {
        Block block{first, {}};
        std::vector<Weight> pattern;
        for (std::uint32_t own = 0; own < rows * kTileSide && first * kTileSide + own < end; ++own) {
            const std::uint32_t line = (first * kTileSide + own) / resampling.inner;
            const std::size_t first_tap = std::size_t{line % resampling.positions} * resampling.taps;
            for (std::size_t tap = first_tap; tap < std::min(first_tap + resampling.taps, resampling.entries.size());
                 ++tap) {
                const auto [position, detail] = resampling.entries[tap];
                if (position == contract::resample::Entry::kZeros) {
                    continue;
                }
                const std::uint32_t from =
                    (line / resampling.positions * resampling.source_positions + position) * resampling.inner +
                    (first * kTileSide + own) % resampling.inner;
                const bool has_padding =
                    from % round_up(source.rows(), kTileSide) / kTileSide == source.rows() / kTileSide;
                const std::uint32_t page = from / kTileSide * source_row_tiles + (resampling.taps > 1 ? 0 : detail) +
                                           (has_padding ? bands::kHasPadding : 0);
                const auto slot =
                    static_cast<std::uint32_t>(std::ranges::find(block.sources, page) - block.sources.begin());
                block.sources.resize(std::max<std::size_t>(block.sources.size(), slot + 1), page);
                pattern.push_back({(slot * rows * kTileSide + own) * kTileSide + from % kTileSide,
                                   resampling.taps > 1 ? detail : std::bit_cast<std::uint32_t>(1.0F)});
                cut.has_short_weights &= (pattern.back().bits & kLowBits) == 0;
            }
        }
        if (block.sources.empty()) {
            block.sources.push_back(source.rows() < kTileSide ? bands::kHasPadding : 0);
        }
        cut.sources = std::max(cut.sources, static_cast<std::uint32_t>(block.sources.size()));
        if (cut.sources > std::min(kMostSources, kMostPatternTiles / rows)) {
            return std::nullopt;
        }
        cut.blocks[{std::move(pattern), std::min(rows, tile_rows - first)}].push_back(std::move(block));
    }
    return cut;
}

struct BandedProblem {
    std::string name;
    /// The source, the patterns and the table.
    std::vector<TensorSpec> inputs;
    TensorSpec output;
    std::uint32_t runs = 0;
    std::uint32_t run_items = 0;
    std::uint32_t rows = 0;
    std::uint32_t sources = 0;

    bool operator==(const BandedProblem&) const = default;

    bands::Args args(const Board& board) const {
        return {board.grid.x,          std::min(runs, board.core_count()), runs, run_items, rows, sources,
                output.page_grid()[1], inputs.front().rows() % kTileSide};
    }
    MathFidelity fidelity() const {
        return inputs[1].format == DataFormat::Float32 ? MathFidelity::HiFi4 : MathFidelity::HiFi2;
    }

    double cycles(const Board& board) const {
        constexpr double kItemCycles = 200;
        constexpr double kInterference = 0.2;
        const double pattern_tiles = rows * sources;
        const double item = std::max(kItemCycles + pattern_tiles * cost::tile_product(fidelity()),
                                     sources * cost::kTransferIssue + cost::kRoundTrip / bands::kBatchItems);
        const double run = 2 * cost::kRoundTrip + cost::link(pattern_tiles * inputs[1].page_bytes()) + run_items * item;
        const double moving =
            cost::dram_read(pattern_tiles * runs * inputs[1].page_bytes(), board) +
            cost::read(inputs[0].memory, 1.0 * runs * run_items * sources * output.page_bytes(), board) +
            cost::write(output, board);
        const double working = run * ceil_div(runs, board.core_count());
        return std::max(working, moving) + kInterference * std::min(working, moving);
    }
};

Planned plan_banded(const BandedProblem& problem, const Target& target) {
    const bands::Args args = problem.args(target.board);
    PlanBuilder plan(problem.name, target, first_cores(args.cores, target.board.grid));
    for (std::uint32_t index = 0; index < problem.inputs.size(); ++index) {
        plan.input(bands::kSourceSlot + index, problem.inputs[index]);
    }
    plan.output(bands::kOutputSlot, problem.output);
    plan.tiles(bands::kSources, DataFormat::Float16_b, 2 * bands::kBatchItems * args.sources);
    plan.tiles(bands::kPattern, problem.inputs[1].format, args.rows * args.sources);
    plan.tiles(bands::kResults, DataFormat::Float16_b, 2 * bands::kBatchItems * args.rows);
    plan.pages(bands::kReaderRun, args.page_bytes(), 1);
    plan.pages(bands::kWriterRun, args.page_bytes(), 1);
    plan.reader("banded/kernels/reader.cpp")
        .tensors({bands::kSourceSlot, bands::kPatternSlot, bands::kTableSlot})
        .common_args(args);
    plan.writer("banded/kernels/writer.cpp").tensors({bands::kTableSlot, bands::kOutputSlot}).common_args(args);
    plan.compute("banded/kernels/compute.cpp", {.math_fidelity = problem.fidelity(), .fp32_dest_acc_en = true})
        .common_args(args);
    return std::move(plan).finish(problem.cycles(target.board));
}

/// With the length of run that seems fastest.
BandedProblem problem_of(const Cut& cut, BandedProblem problem, const Board& board) {
    const auto patterns = static_cast<std::uint32_t>(cut.blocks.size());
    problem.inputs.push_back({{patterns * cut.sources * cut.rows * kTileSide, kTileSide}, cut.format()});
    problem.rows = cut.rows;
    problem.sources = cut.sources;
    std::optional<BandedProblem> best;
    for (problem.run_items = 1; problem.run_items <= kMostRunItems; problem.run_items += 1 + problem.run_items / 32) {
        problem.runs = 0;
        for (const auto& [pattern, blocks] : cut.blocks) {
            problem.runs += ceil_div<std::uint32_t>(blocks.size() * problem.output.page_grid()[1], problem.run_items);
        }
        if (!best || problem.cycles(board) < best->cycles(board)) {
            best = problem;
        }
    }
    return *best;
}

std::vector<std::uint32_t> table_of(const Cut& cut, const bands::Args& args) {
    const std::size_t page_words = args.page_bytes() / sizeof(std::uint32_t);
    std::vector<std::uint32_t> table;
    std::uint32_t first_pattern_page = 0;
    for (const auto& [pattern, blocks] : cut.blocks) {
        const auto items = static_cast<std::uint32_t>(blocks.size() * args.row_tiles);
        contract::for_each_chunk(
            {0, items}, args.run_items, [&, &own = blocks, rows = pattern.second](contract::Span run) {
                const std::size_t start = table.size();
                std::ranges::copy(words_of(bands::Run{first_pattern_page, rows, run.count}), std::back_inserter(table));
                for (std::uint32_t item = run.first; item < run.end(); ++item) {
                    const Block& block = own[item / args.row_tiles];
                    const std::uint32_t column = item % args.row_tiles;
                    table.push_back(block.first_row * args.row_tiles + column);
                    // Where a block needs fewer sources, its pattern has zeros for the rest.
                    for (std::size_t slot = 0; slot < args.sources; ++slot) {
                        table.push_back(column + block.sources[slot % block.sources.size()]);
                    }
                }
                table.resize(start + page_words);
            });
        first_pattern_page += args.rows * args.sources;
    }
    return table;
}

Array patterns_of(Cut cut, const Shape& shape) {
    return {shape, [cut = std::move(cut), shape] {
                Array::Values values(element_count(shape));
                float* first = values.data();
                for (const auto& [pattern, blocks] : cut.blocks) {
                    for (const Weight weight : pattern.first) {
                        first[weight.place] += std::bit_cast<float>(weight.bits);
                    }
                    first += std::size_t{cut.sources} * cut.rows * kTileElements;
                }
                return values;
            }};
}

}  // namespace

std::optional<Stored> add_banded(Lowering& lowering, const Stored& source, const Shape& shape,
                                 const Resampling& resampling, double other_cycles) {
    if (source.spec.format != DataFormat::Float16_b || !resampling.tables.empty() ||
        (resampling.taps == 1 && !lowering.is_computed(source))) {
        return std::nullopt;
    }
    const Board& board = lowering.target().board;
    BandedProblem placed{resampling.name, {source.spec}, {shape, source.spec.format}};
    // Memory is chosen later, and the processors can only be the limit beside L1.
    placed.inputs.front().memory = placed.output.memory = kL1;
    std::optional<std::pair<Cut, BandedProblem>> best;
    for (const std::uint32_t rows : {1, 2, 4}) {
        std::optional<Cut> cut = cut_into_blocks(resampling, source.spec, placed.output, rows);
        if (!cut) {
            break;
        }
        if (const BandedProblem problem = problem_of(*cut, placed, board); problem.cycles(board) < other_cycles) {
            other_cycles = problem.cycles(board);
            best = {std::move(*cut), problem};
        }
    }
    if (!best) {
        return std::nullopt;
    }
    const BandedProblem problem = best->second;
    const bands::Args args = problem.args(board);
    const std::vector<std::uint32_t> table = table_of(best->first, args);
    const TensorSpec& patterns = problem.inputs[1];
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        BandedProblem own = problem;
        own.inputs = specs;
        own.output = outputs.front();
        return cached_plan(plan_banded, own, target);
    };
    return lowering.computed(
        lowering
            .add_step({source, lowering.upload(patterns, patterns_of(std::move(best->first), patterns.shape)),
                       lowering.upload_table(std::as_bytes(std::span(table)), args.page_bytes())},
                      {{shape, source.spec.format}}, planner)
            .front());
}

}  // namespace tilefuse::ops
