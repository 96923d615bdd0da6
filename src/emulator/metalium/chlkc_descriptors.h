// The format and tile shape of each circular buffer, under the names that Metalium generates for each program.
#pragma once

#include <cstdint>

#include "tensix_types.h"

#define DATA_FORMATS_DEFINED
#define DFB_DESCRIPTORS_DEFINED

inline constexpr std::uint8_t unpack_src_format[] = {TILEFUSE_CB_FORMATS};
inline constexpr std::uint8_t unpack_tile_r_dim[] = {TILEFUSE_CB_TILE_HEIGHTS};
inline constexpr std::uint8_t unpack_tile_c_dim[] = {TILEFUSE_CB_TILE_WIDTHS};
inline constexpr std::uint16_t unpack_tile_size[] = {TILEFUSE_CB_TILE_BYTES};

namespace tilefuse::descriptors {

inline constexpr std::uint8_t kFaceSide = 16;
inline constexpr std::uint8_t kTileSide = 32;

/// Reads like an array, and takes no room in the processor's RAM.
template <std::uint8_t (*Entry)(std::uint32_t)>
struct Derived {
    constexpr std::uint8_t operator[](std::uint32_t index) const { return Entry(index); }
};

constexpr std::uint8_t face_rows(std::uint32_t index) {
    return unpack_tile_r_dim[index] < kFaceSide ? unpack_tile_r_dim[index] : kFaceSide;
}
constexpr std::uint8_t faces_down(std::uint32_t index) { return unpack_tile_r_dim[index] > kFaceSide ? 2 : 1; }
constexpr std::uint8_t faces_across(std::uint32_t index) { return unpack_tile_c_dim[index] > kFaceSide ? 2 : 1; }
constexpr std::uint8_t faces(std::uint32_t index) { return faces_down(index) * faces_across(index); }
constexpr std::uint8_t is_short(std::uint32_t index) { return unpack_tile_r_dim[index] < kTileSide; }
constexpr std::uint8_t is_narrow(std::uint32_t index) { return unpack_tile_c_dim[index] < kTileSide; }

/// Only fp32 changes format between L1 and the registers.
constexpr std::uint8_t unpacked_format(std::uint32_t index) {
    if (unpack_src_format[index] != static_cast<std::uint8_t>(DataFormat::Float32)) {
        return unpack_src_format[index];
    }
#ifdef COMPILE_FOR_TRISC
    if (TILEFUSE_FP32_DEST) {
        const bool to_dest = (static_cast<std::uint64_t>(TILEFUSE_UNPACK_TO_DEST) >> index & 1) != 0;
        return static_cast<std::uint8_t>(to_dest ? DataFormat::Float32 : DataFormat::Tf32);
    }
#endif
    return static_cast<std::uint8_t>(DataFormat::Float16_b);
}

}  // namespace tilefuse::descriptors

inline constexpr tilefuse::descriptors::Derived<tilefuse::descriptors::unpacked_format> unpack_dst_format;
inline constexpr tilefuse::descriptors::Derived<tilefuse::descriptors::faces> unpack_tile_num_faces;
inline constexpr tilefuse::descriptors::Derived<tilefuse::descriptors::face_rows> unpack_tile_face_r_dim;
inline constexpr tilefuse::descriptors::Derived<tilefuse::descriptors::faces_down> unpack_num_faces_r_dim;
inline constexpr tilefuse::descriptors::Derived<tilefuse::descriptors::faces_across> unpack_num_faces_c_dim;
inline constexpr tilefuse::descriptors::Derived<tilefuse::descriptors::is_short> unpack_partial_face;
inline constexpr tilefuse::descriptors::Derived<tilefuse::descriptors::is_narrow> unpack_narrow_tile;

inline constexpr auto& pack_dst_format = unpack_src_format;
inline constexpr auto& pack_tile_r_dim = unpack_tile_r_dim;
inline constexpr auto& pack_tile_c_dim = unpack_tile_c_dim;
inline constexpr auto& pack_tile_size = unpack_tile_size;
inline constexpr auto& pack_tile_num_faces = unpack_tile_num_faces;
inline constexpr auto& pack_tile_face_r_dim = unpack_tile_face_r_dim;
inline constexpr auto& pack_num_faces_r_dim = unpack_num_faces_r_dim;
inline constexpr auto& pack_num_faces_c_dim = unpack_num_faces_c_dim;
inline constexpr auto& pack_partial_face = unpack_partial_face;
inline constexpr auto& pack_narrow_tile = unpack_narrow_tile;
