// Stages the lines under panes, with their borders. See contract.h.
#pragma once

#include "ops/panes/kernels/stopover.h"

namespace tilefuse::kernel::panes {

/// The image is the tensor in `Slot`.
template <uint32_t Slot>
class Stager {
public:
    /// `room` is the address of the source's room for each of a pane's tiles of channels. `padding` is that of a face
    /// of the padding's value.
    Stager(const Grid& grid, const Source& source, uint32_t room, uint32_t padding = MEM_ZEROS_BASE)
        : grid_(grid), source_(source), room_(room), padding_(padding) {}

    /// Stages some tiles of a pane's channels at `address`, where they are after a read barrier. With `has_last`, the
    /// last pane is still where it was staged.
    [[gnu::noinline]] void start(uint32_t pane, Span tiles, uint32_t address, bool has_last) {
        const Place place = grid_.place_of(pane);
        const bool follows = has_last && place.y > 0 && pane == pane_ + 1 && tiles.first == first_tile_;
        above_ = follows && address != address_ ? address_ : 0;
        pane_ = pane;
        first_tile_ = tiles.first;
        address_ = address;

        const Axis& down = source_.down;
        const Axis& across = source_.across;
        top_ = down.position(place.y, 0);
        left_ = across.position(place.x, 0);
        const uint32_t known_lines = above_ != 0 ? source_.lines - grid_.lines * down.stride : 0;
        first_line_ = down.nearest(top_ + known_lines);
        first_column_ = across.nearest(left_);
        const uint32_t last_column = across.nearest(left_ + (grid_.segments - 1) * segment_step() + kSegmentPixels - 1);
        const Stopover stopover(
            room_, source_.room, across.input,
            {(place.image * down.input + first_line_) * across.input + first_column_,
             down.nearest(top_ + source_.lines - 1) + 1 - first_line_, last_column + 1 - first_column_});
        stopover.start_reading(tensor<Slot>(), {source_.row_tiles, tiles});
        noc_async_read_barrier();
        stage(stopover, tiles);
    }

private:
    uint32_t segment_step() const { return grid_.segment_outputs * grid_.stride; }

    [[gnu::noinline]] void stage(const Stopover& stopover, Span tiles) const {
        const uint32_t tile_step = source_.pages * kPageBytes;
        const uint32_t tail = tiles.end() == source_.row_tiles ? source_.tail_columns : 0;
        if (tail % kFaceSide != 0) {
            clear_tail(stopover, tiles.count - 1, tail);
        }
        const uint32_t faces = 2 * tiles.count - (tail != 0 && tail <= kFaceSide ? 1 : 0);
        const uint32_t line_bytes = grid_.segments * kSegmentBytes;
        const uint32_t stride = source_.down.stride;
        uint32_t address = address_;
        for (uint32_t phase = 0; phase < stride; ++phase) {
            uint32_t line = phase;
            const uint32_t first = address;
            for (; above_ != 0 && line + grid_.lines * stride < source_.lines; line += stride) {
                address += line_bytes;
            }
            for (uint32_t tile = 0; address != first && tile < tiles.count; ++tile) {
                const uint32_t to = first + tile * tile_step;
                noc_async_read(get_noc_addr(to - address_ + above_ + grid_.lines * line_bytes), to, address - first);
            }
            const uint32_t lines = divide_up(source_.lines - line, stride);
            for (uint32_t segment = 0; segment < grid_.segments; ++segment) {
                stage_segments(stopover, top_ + line, lines, left_ + segment * segment_step(),
                               {address + segment * kSegmentBytes, tile_step}, faces);
            }
            address += lines * line_bytes;
        }
        // The last tiles reach past the lines.
        for (uint32_t tile = 0; tile < tiles.count; ++tile) {
            start_clearing(address + tile * tile_step, address_ + tile_step - address);
        }
    }

    /// Up to the end of its face.
    [[gnu::noinline]] void clear_tail(const Stopover& stopover, uint32_t tile, uint32_t tail) const {
        for (uint32_t index = 0; index < stopover.end_index(); index += kTileSide) {
            fill_columns<uint16_t>(stopover.faces_at(index).address + tile * source_.room.bytes, tail, 0,
                                   (tail | (kFaceSide - 1)) + 1);
        }
    }

    /// Those from the image's column `x` on, of so many lines of one phase from `y` on.
    void stage_segments(const Stopover& stopover, int32_t y, uint32_t lines, int32_t x, Faces segment,
                        uint32_t faces) const {
        const int32_t width = source_.across.input;
        const uint32_t first = x < 0 ? least(-x, kSegmentPixels) : 0;
        const uint32_t end = x < width ? least(width - x, kSegmentPixels) : 0;
        const int32_t last_used = source_.across.position(grid_.width - 1, source_.across.kernel - 1);
        const uint32_t line_bytes = grid_.segments * kSegmentBytes;
        const auto rows_from = [&](uint32_t row) {
            return Faces{segment.address + row * kPageBytes, segment.tile_step};
        };
        for (; lines > 0; --lines, y += source_.down.stride, segment.address += line_bytes) {
            if (faces % 2 != 0) {
                start_clearing(segment.address + faces / 2 * segment.tile_step + kFaceBytes, kFaceBytes);
            }
            const uint32_t line = source_.down.nearest(y);
            if (line != static_cast<uint32_t>(y) && !source_.repeats_edge) {
                pad(stopover, 0, 0, segment, kSegmentPixels, faces);
                continue;
            }
            // Of the pixel in the image's first column, though the cutout may not have it.
            const uint32_t origin = stopover.index_of(line - first_line_) - first_column_;
            if (first > 0) {
                pad(stopover, origin, first, segment, first, faces);
            }
            stopover.exchange</*ToSegment=*/true>(copier_, origin + x + first, end - first, rows_from(first), 1, faces);
            if (end < kSegmentPixels) {
                pad(stopover, origin + width - 1, last_used + 1 - x - static_cast<int32_t>(end), rows_from(end),
                    kSegmentPixels - end, faces);
            }
        }
    }

    /// `edge` is the index of the image's nearest pixel. If that is repeated, only the `used` pixels need it.
    [[gnu::noinline]] void pad(const Stopover& stopover, uint32_t edge, int32_t used, Faces rows, uint32_t pixels,
                               uint32_t faces) const {
        for (; source_.repeats_edge && used > 0 && pixels > 0; --used, --pixels, rows.address += kPageBytes) {
            copier_.set_size(1);
            Copier::copy(stopover.faces_at(edge), rows, faces);
        }
        if (pixels > 0) {
            copier_.set_size(pixels);
            Copier::copy({padding_, 0, 0}, rows, faces);
        }
    }

    const Grid& grid_;
    const Source& source_;
    const uint32_t room_;
    const uint32_t padding_;
    const Copier copier_;

    uint32_t pane_ = 0;
    uint32_t first_tile_ = 0;
    uint32_t address_ = 0;
    uint32_t above_ = 0;  // the address of the pane above, or 0 if that is not at hand
    // The image's line and column under the pane's first pixel, and those at which the cutout starts.
    int32_t top_ = 0;
    int32_t left_ = 0;
    uint32_t first_line_ = 0;
    uint32_t first_column_ = 0;
};

}  // namespace tilefuse::kernel::panes
