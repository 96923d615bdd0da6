// What a tensor is, apart from its contents: shape, format, layout, and how its pages spread over memory banks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tilefuse/core/board.h"
#include "tilefuse/core/format.h"
#include "tilefuse/core/grid.h"

namespace tilefuse {

using Shape = std::vector<std::uint32_t>;

/// "[1, 257, 384]"
std::string to_string(const Shape& shape);

/// The page of a row-major tensor is one row (of its shard, if sharded); that of a tiled tensor is one tile.
enum class Layout : std::uint8_t { RowMajor, Tile };
enum class BufferType : std::uint8_t { Dram, L1 };
enum class MemoryLayout : std::uint8_t { Interleaved, HeightSharded, WidthSharded, BlockSharded };
enum class ShardOrientation : std::uint8_t { RowMajor, ColumnMajor };

struct ShardSpec {
    CoreRangeSet grid;                     ///< in DRAM, x is the bank and y is 0
    std::array<std::uint32_t, 2> shape{};  ///< rows and columns of one shard, in elements
    ShardOrientation orientation = ShardOrientation::RowMajor;
    bool operator==(const ShardSpec&) const = default;
};

struct MemoryConfig {
    BufferType buffer_type = BufferType::Dram;
    MemoryLayout memory_layout = MemoryLayout::Interleaved;
    std::optional<ShardSpec> shard = std::nullopt;

    bool is_sharded() const { return memory_layout != MemoryLayout::Interleaved; }
    bool operator==(const MemoryConfig&) const = default;
};

inline const MemoryConfig kDram{BufferType::Dram};
inline const MemoryConfig kL1{BufferType::L1};

struct TensorSpec {
    static constexpr std::uint32_t kMaxRank = 8;
    static constexpr std::uint64_t kMaxElements = std::uint64_t{1} << 32;

    Shape shape;  ///< logical: without tile padding
    DataFormat format = DataFormat::Float16_b;
    Layout layout = Layout::Tile;
    MemoryConfig memory = {};
    /// The height of a tile: 1, 2, 4, 8, 16 or 32. Only the last serves for tilefuse's own operations.
    std::uint32_t tile_rows = kTileSide;

    /// Throws InvalidInput unless such a tensor can exist on the board.
    void validate(const Board& board) const;

    /// The tensor as a stack of `batches()` matrices. A missing axis counts as 1.
    std::uint32_t batches() const;
    std::uint32_t rows() const { return shape.size() < 2 ? 1 : shape[shape.size() - 2]; }
    std::uint32_t columns() const { return shape.empty() ? 1 : shape.back(); }
    std::uint64_t element_count() const { return std::uint64_t{batches()} * rows() * columns(); }
    /// The shape with its last two axes rounded up to whole tiles, if tiled.
    Shape padded_shape() const;

    /// Rows and columns of one page, in elements.
    std::array<std::uint32_t, 2> page_shape() const;
    /// Pages down (all batches together) and across. Pages are numbered row by row.
    std::array<std::uint32_t, 2> page_grid() const;
    std::uint32_t page_count() const;
    std::uint32_t page_bytes() const;
    /// Distance between two pages in one bank.
    std::uint32_t aligned_page_bytes() const;
    /// Size of all pages back to back, which is how they pass between host and backend.
    std::uint64_t packed_bytes() const { return std::uint64_t{page_count()} * page_bytes(); }

    bool operator==(const TensorSpec&) const = default;
};

/// "Float16_b [1, 257, 384], tiled, in DRAM"
std::string to_string(const TensorSpec& spec);

}  // namespace tilefuse
