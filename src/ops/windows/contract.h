// The windows of an image that is stored as one tiled matrix of pixels by channels.
//
// They are a matrix too: a row for each pixel of the output, and along K, in faces of 16 channels,
//
//   for each group of channels:  for each tap, row by row:  for each face of the group
//
// It never exists in memory. A core keeps the image's tiles that it has read, and copies runs of pixels from them.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::windows {

struct Axis {
    std::uint32_t input;
    std::uint32_t output;
    std::uint32_t kernel;
    std::uint32_t stride;
    std::uint32_t dilation;
    std::uint32_t padding;  ///< before the first pixel; that after the last follows from the output's size

    /// Of the pixel under a tap. It may lie outside the image.
    constexpr std::int32_t position(std::uint32_t at, std::uint32_t tap) const {
        return static_cast<std::int32_t>(at * stride + tap * dilation - padding);
    }
    constexpr std::uint32_t nearest(std::int32_t position) const {
        return position < 0 ? 0 : least(static_cast<std::uint32_t>(position), input - 1);
    }
};

struct Geometry {
    Axis down;
    Axis across;
    std::uint32_t images;
    std::uint32_t repeats_edge;  ///< or else the padding is `fill_word`
    std::uint32_t fill_word;
    std::uint32_t row_tiles;     ///< of the image's matrix
    std::uint32_t tail_columns;  ///< of a row's last tile, after which their face is zeroed; or 0
    std::uint32_t faces;         ///< of one tap, in all groups
    std::uint32_t group_faces;   ///< even
    std::uint32_t cache_slots;   ///< each for one group's part of one tile row
    std::uint32_t group_shift;   ///< of the slots from one group to the next

    constexpr std::uint32_t taps() const { return down.kernel * across.kernel; }
    constexpr std::uint32_t pixels() const { return images * down.output * across.output; }
    constexpr std::uint32_t groups() const { return divide_up(faces, group_faces); }
    constexpr std::uint32_t faces_of(std::uint32_t group) const {
        return least(group_faces, faces - group * group_faces);
    }
    constexpr std::uint32_t slot_tiles() const { return least(group_faces / 2, row_tiles); }
    constexpr std::uint32_t k_tiles() const { return divide_up(taps() * faces, 2); }
};

}  // namespace tilefuse::contract::windows
