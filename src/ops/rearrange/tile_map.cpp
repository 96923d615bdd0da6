#include "ops/rearrange/tile_map.h"

namespace tilefuse::ops {
namespace {

/// The first page of `height` by `width` elements from the row-major index `offset` on, if they start a tile and no
/// padding lies between them.
std::optional<std::int64_t> page_at(const TensorSpec& source, std::int64_t offset, std::uint32_t height,
                                    std::uint32_t width) {
    const std::int64_t column = offset % source.columns();
    const std::int64_t row = offset / source.columns() % source.rows();
    const std::int64_t matrix = offset / source.columns() / source.rows();
    if (row % kTileSide != 0 || column % kTileSide != 0 || column + width > source.columns() ||
        (row + height > source.rows() && source.rows() % kTileSide != 0)) {
        return std::nullopt;
    }
    const TileMap own = TileMap::of(source);
    return matrix * own.matrix_stride + row / kTileSide * own.row_stride + column / kTileSide;
}

std::uint64_t tiles_in(const Arrangement& arrangement, const Shape& shape) {
    const TensorSpec spec{arrangement.stored_shape(shape)};
    return element_count({spec.batches(), ceil_div(spec.rows(), kTileSide), ceil_div(spec.columns(), kTileSide)});
}

}  // namespace

TileMap TileMap::of(const TensorSpec& spec) { return {0, spec.page_count() / spec.batches(), spec.page_grid()[1], 1}; }

std::optional<TileMap> find_tiles(const Selection& selection, const Shape& shape) {
    const TensorSpec& source = selection.source.spec;
    const TensorSpec wanted{shape};
    const Offsets& columns = selection.columns;
    const auto parts = selection.rows.split(wanted.batches());
    if (source.layout != Layout::Tile || !parts || !parts->first.is_even()) {
        return std::nullopt;
    }
    const auto& [matrices, rows] = *parts;
    const bool is_turned = !(rows.steps_by(source.columns()) && columns.steps_by(1));
    if (is_turned && !(rows.steps_by(1) && columns.steps_by(source.columns()))) {
        return std::nullopt;
    }
    const auto [height, width] =
        is_turned ? std::pair(columns.size(), rows.size()) : std::pair(rows.size(), columns.size());
    std::vector<std::int64_t> firsts;
    for (std::uint32_t matrix = 0; matrix < matrices.size(); ++matrix) {
        const auto page = page_at(source, matrices[matrix] + rows[0] + columns[0], height, width);
        if (!page) {
            return std::nullopt;
        }
        firsts.push_back(*page);
    }
    const Offsets pages(std::move(firsts));
    if (!pages.is_even() || pages.step() < 0) {
        return std::nullopt;
    }
    const std::uint32_t row_tiles = source.page_grid()[1];
    return TileMap{static_cast<std::uint32_t>(pages[0]), static_cast<std::uint32_t>(pages.step()),
                   is_turned ? 1 : row_tiles, is_turned ? row_tiles : 1, is_turned};
}

std::optional<TileMap> find_tiles(const Lowering& lowering, const Operand& x, const Shape& shape) {
    const std::optional<Stored> stored = lowering.storage_of(x);
    const TensorSpec wanted{shape};
    const auto axes = stored ? x.view.axes_as({wanted.batches() * wanted.rows(), wanted.columns()}) : std::nullopt;
    return axes ? find_tiles({*stored, axes->front(), axes->back()}, shape) : std::nullopt;
}

bool is_much_denser(const Arrangement& other, const Arrangement& usual, const Shape& shape) {
    constexpr std::uint64_t kLeastRatio = 4;
    return kLeastRatio * tiles_in(other, shape) <= tiles_in(usual, shape);
}

}  // namespace tilefuse::ops
