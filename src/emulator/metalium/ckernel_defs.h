// Tile dimensions, and the options that SFPU functions and the packer take.
#pragma once

#include <cstdint>
#include <type_traits>

#include "llk_defs.h"

namespace ckernel {

inline constexpr std::uint32_t FACE_HEIGHT = 16;
inline constexpr std::uint32_t FACE_WIDTH = 16;
inline constexpr std::uint32_t TILE_HEIGHT = 32;
inline constexpr std::uint32_t TILE_WIDTH = 32;
inline constexpr std::uint32_t FACE_R_DIM = FACE_HEIGHT;
inline constexpr std::uint32_t FACE_C_DIM = FACE_WIDTH;
inline constexpr std::uint32_t TILE_R_DIM = TILE_HEIGHT;
inline constexpr std::uint32_t TILE_C_DIM = TILE_WIDTH;
inline constexpr std::uint32_t TILE_NUM_FACES = 4;
inline constexpr std::uint32_t DEST_NUM_TILES_FP16 = 16;
inline constexpr std::uint32_t DEST_NUM_TILES_FP16_HALF = 8;

enum ThreadId { BriscThreadId, UnpackThreadId, MathThreadId, PackThreadId };
enum SortDir : bool { ArgMax, ArgMin };
enum DstTileShape { Tile32x32, Tile32x16, Tile16x16 };
enum class DataLayout { TILE, ROW_MAJOR };
enum class RoundingMode : std::uint8_t { None, Trunc, Floor };
enum class DstRoundingMode : std::uint8_t { Default, NearestEven };
enum class PackMode : std::uint8_t { Default, Untilize, Tilize };

template <typename Enum>
constexpr auto to_underlying(Enum value) {
    return static_cast<std::underlying_type_t<Enum>>(value);
}

}  // namespace ckernel
