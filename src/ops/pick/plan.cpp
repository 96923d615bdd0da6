#include "ops/pick/plan.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/pick/segments.h"
#include "ops/rearrange/plan.h"

namespace tilefuse::ops {
namespace {

namespace picks = contract::pick;
using Pattern = std::vector<std::uint16_t>;

struct PickProblem {
    std::string name;
    /// The units, the patterns and the sources.
    std::vector<TensorSpec> inputs = {};
    TensorSpec output;
    std::uint32_t units = 0;
    std::uint32_t room_segments = 0;
    double reads = 0;
    double segments = 0;

    bool operator==(const PickProblem&) const = default;

    std::uint32_t rows() const { return std::min(output.rows(), kTileSide); }
    std::uint32_t row_blocks() const { return ceil_div(std::min(output.columns(), kTileSide), picks::kBlockElements); }
    std::uint32_t pattern_bytes() const {
        return round_up(rows() * row_blocks() * picks::kBlockElements * 2, picks::kSegmentBytes);
    }

    double cycles(const Board& board) const {
        constexpr double kBlockCycles = 70;
        constexpr double kReadCycles = 60;
        const double unit = 2 * cost::kRoundTrip +
                            (kBlockCycles * rows() * row_blocks() * output.page_count() + kReadCycles * reads) / units;
        return std::max(unit * ceil_div(units, picks::kProcessors * board.core_count()),
                        cost::read(kL1, segments * picks::kSegmentBytes, board) + cost::write(output, board));
    }
};

Planned plan_picking(const PickProblem& problem, const Target& target) {
    const picks::Args args{target.board.grid.x,     std::min(problem.units, target.board.core_count()),
                           problem.units,           problem.inputs.front().page_bytes(),
                           problem.pattern_bytes(), problem.rows(),
                           problem.row_blocks()};
    PlanBuilder plan(problem.name, target, first_cores(args.cores, target.board.grid));
    std::vector<std::uint32_t> slots{picks::kOutputSlot};
    for (const TensorSpec& spec : problem.inputs) {
        plan.input(slots.emplace_back(slots.size()), spec);
    }
    plan.output(picks::kOutputSlot, problem.output);
    for (std::uint32_t processor = 0; processor < picks::kProcessors; ++processor) {
        const std::uint32_t first = processor * picks::kOwnBuffers;
        plan.pages(first + picks::kUnit, args.unit_bytes, 1);
        plan.pages(first + picks::kRoom, picks::kSegmentBytes, problem.room_segments);
        plan.pages(first + picks::kPatterns, args.pattern_bytes, picks::kMostUnitTiles);
        plan.tiles(first + picks::kTile, problem.output.format, 1);
        plan.data_movement("pick/kernels/mover.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors(slots)
            .constants(picks::Constants{static_cast<std::uint32_t>(problem.inputs.size() - 1), processor})
            .common_args(args);
    }
    return std::move(plan).finish(problem.cycles(target.board));
}

/// Gathers tiles into units, and counts those in the problem.
class Tables {
public:
    Tables(const Picking& picking, PickProblem& problem, std::uint32_t unit_tiles)
        : picking_(picking), problem_(problem), unit_tiles_(unit_tiles) {
        const std::uint32_t word = fill_word_of(picking.fill, problem.output.format);
        for (std::uint32_t half = 0; half < problem.pattern_bytes() / 2; ++half) {
            patterns_.push_back(static_cast<std::uint16_t>(word >> half % 2 * 16));
        }
    }

    void add_tile(std::uint32_t page) {
        std::vector<Spot> spots = spots_of(page);
        Segments own;
        std::ranges::for_each(spots, [&](Spot spot) { own.add(spot); });
        Segments both = segments_;
        both.add(own);
        if (tiles_.size() == unit_tiles_ || both.count() > picks::kMostSegments) {
            end_unit();
            both = own;
        }
        segments_ = std::move(both);
        tiles_.emplace_back(page, std::move(spots));
    }

    void end_unit() {
        std::vector<picks::Read> reads = segments_.list_reads();
        picks::Unit unit{static_cast<std::uint32_t>(reads.size()), 0, {}};
        for (const auto& [page, spots] : std::exchange(tiles_, {})) {
            Pattern pattern(problem_.pattern_bytes() / 2);
            std::ranges::transform(spots, pattern.begin(), [&](Spot spot) { return segments_.offset_of(spot); });
            const auto [known, is_new] = numbers_.emplace(pattern, numbers_.size() + 1);
            patterns_.insert(patterns_.end(), pattern.begin(), is_new ? pattern.end() : pattern.begin());
            unit.of[unit.tiles++] = {page, known->second};
        }
        ++problem_.units;
        problem_.room_segments = std::max(problem_.room_segments, segments_.count());
        problem_.reads += unit.reads;
        problem_.segments += segments_.count();
        std::vector<std::byte>& page = units_.emplace_back(sizeof(unit) + std::span(reads).size_bytes());
        std::memcpy(page.data(), &unit, sizeof(unit));
        std::ranges::copy(std::as_bytes(std::span(reads)), page.begin() + sizeof(unit));
    }

    std::vector<Stored> upload(Lowering& lowering) const {
        return {lowering.upload_table(units_),
                lowering.upload_table(std::as_bytes(std::span(patterns_)), problem_.pattern_bytes())};
    }

private:
    std::vector<Spot> spots_of(std::uint32_t page) const {
        const TensorSpec& output = problem_.output;
        const std::uint32_t row_tiles = output.page_grid()[1];
        const std::uint32_t matrix_tile_rows = ceil_div(output.rows(), kTileSide);
        const std::uint32_t top = page / row_tiles % matrix_tile_rows * kTileSide;
        const std::uint32_t rows_before = page / row_tiles / matrix_tile_rows * output.rows();
        const std::uint32_t left = page % row_tiles * kTileSide;
        const std::uint32_t right = left + problem_.row_blocks() * picks::kBlockElements;
        std::vector<Spot> spots;
        for (std::uint32_t row = top; row < top + problem_.rows(); ++row) {
            for (std::uint32_t column = left; column < right; ++column) {
                const bool is_inside = row < output.rows() && column < output.columns();
                const auto origin = is_inside ? picking_.origin_of(rows_before + row, column) : std::nullopt;
                spots.push_back(origin
                                    ? spot_of(origin->source + 1, picking_.sources[origin->source].spec, origin->index)
                                    : Spot{});
            }
        }
        return spots;
    }

    const Picking& picking_;
    PickProblem& problem_;
    std::uint32_t unit_tiles_;
    // Of the unit that is being gathered.
    std::vector<std::pair<std::uint32_t, std::vector<Spot>>> tiles_;
    Segments segments_;

    std::vector<std::vector<std::byte>> units_;
    Pattern patterns_;
    std::map<Pattern, std::uint32_t> numbers_;
};

}  // namespace

std::optional<Stored> add_picking(Lowering& lowering, const Picking& picking, double other_cycles) {
    const Board& board = lowering.target().board;
    const TensorSpec output{picking.shape, picking.sources.front().spec.format};
    PickProblem problem{.name = picking.name, .output = output};
    problem.output.validate(board);
    const std::uint32_t tiles = problem.output.page_count();
    // The matrices of a short stack are often made from the same sources, as an image's planes are.
    const std::uint32_t matrices = problem.output.batches() <= picks::kMostUnitTiles ? problem.output.batches() : 1;
    const std::uint32_t unit_tiles =
        std::ranges::min(std::views::iota(1U, picks::kMostUnitTiles + 1), {}, [&](std::uint32_t size) {
            constexpr double kLikelyReads = 128;
            problem.units = ceil_div(tiles, size);
            problem.reads = kLikelyReads * problem.units;
            return problem.cycles(board);
        });
    problem.reads = 0;
    problem.units = ceil_div(tiles, unit_tiles);
    if (problem.cycles(board) >= other_cycles) {
        return std::nullopt;
    }
    problem.units = 0;
    Tables tables(picking, problem, unit_tiles);
    for (std::uint32_t index = 0; index < tiles; ++index) {
        tables.add_tile(index % matrices * (tiles / matrices) + index / matrices);
    }
    tables.end_unit();
    if (problem.cycles(board) >= other_cycles) {
        return std::nullopt;
    }
    std::vector<Stored> inputs = tables.upload(lowering);
    inputs.insert(inputs.end(), picking.sources.begin(), picking.sources.end());
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        PickProblem placed = problem;
        placed.inputs = specs;
        placed.output = outputs.front();
        return cached_plan(plan_picking, placed, target);
    };
    return lowering.add_step(std::move(inputs), {problem.output}, planner).front();
}

}  // namespace tilefuse::ops
