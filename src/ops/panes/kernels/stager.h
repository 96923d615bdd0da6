// Stages the lines under panes, with their borders. See contract.h.
#pragma once

#include <utility>

#include "ops/panes/kernels/stopover.h"

namespace tilefuse::kernel::panes {

/// `Image::start_reading(stopover, tiles)` starts to read some tiles of channels.
template <class Image>
class Stager {
public:
    /// `room` is the address of the source's room for each of a pane's tiles of channels, and `spare_room` that of as
    /// many more. `padding` is that of a face of the padding's value.
    Stager(const Grid& grid, const Source& source, uint32_t room, uint32_t spare_room,
           uint32_t padding = MEM_ZEROS_BASE)
        : grid_(grid), source_(source), padding_(padding) {
        readings_[0].room = room;
        readings_[1].room = spare_room;
    }

    /// Stages some tiles of a pane's channels at `address`, where they are after a read barrier. With `has_last`, the
    /// last pane is still where it was staged. With `has_next`, so will this one be when the same tiles of the next are
    /// staged, and those are read meanwhile into the spare room.
    [[gnu::noinline]] void start(uint32_t pane, Span tiles, uint32_t address, bool has_last, bool has_next) {
        const bool follows =
            has_last && address_ != 0 && pane == pane_ + 1 && tiles.first == first_tile_ && address != address_;
        if (has_read_ahead_) {
            std::swap(current_, next_);
        } else {
            start_reading(pane, tiles, follows, *current_);
        }
        noc_async_read_barrier();
        has_read_ahead_ = has_next;
        if (has_next) {
            start_reading(pane + 1, tiles, /*follows=*/true, *next_);
        }
        stage(*current_, tiles, address);
        last_cleared_ = has_last && source_.row_tiles == 1 && address > last_cleared_ ? address : last_cleared_;
        pane_ = pane;
        first_tile_ = tiles.first;
        address_ = address;
    }

private:
    struct Reading {
        uint32_t room;
        // The image's line and column under the pane's first pixel, and those at which the cutout starts.
        int32_t top;
        int32_t left;
        uint32_t first_line;
        uint32_t first_column;
        uint32_t known_lines;  ///< that the pane above has
        Cutout cutout;
    };

    [[gnu::noinline]] void start_reading(uint32_t pane, Span tiles, bool follows, Reading& reading) const {
        const Place place = grid_.place_of(pane);
        const Axis& down = source_.down;
        const Axis& across = source_.across;
        const int32_t top = down.position(place.y, 0);
        const int32_t left = across.position(place.x, 0);
        const uint32_t known_lines =
            follows && place.y > 0 ? source_.lines - least(grid_.lines * down.stride, source_.lines) : 0;
        const uint32_t line = down.nearest(top + known_lines);
        const uint32_t column = across.nearest(left);
        const uint32_t last_column =
            across.nearest(left + (grid_.segments - 1) * grid_.segment_outputs * grid_.stride + kSegmentPixels - 1);
        const Cutout cutout{(place.image * down.input + line) * across.input + column,
                            down.nearest(top + source_.lines - 1 + source_.pair_lines) + 1 - line,
                            last_column + 1 - column};
        reading = {reading.room, top, left, line, column, known_lines, cutout};
        Image::start_reading(Stopover(reading.room, source_.room, across.input, cutout), tiles);
    }

    [[gnu::noinline]] void stage(const Reading& reading, Span tiles, uint32_t start) const {
        const Stopover stopover(reading.room, source_.room, source_.across.input, reading.cutout);
        const uint32_t tile_step = source_.pages * kPageBytes;
        const uint32_t tail = tiles.end() == source_.row_tiles ? source_.tail_columns : 0;
        if (tail % kFaceSide != 0) {
            clear_tail(reading.room + (tiles.count - 1) * source_.room.bytes, stopover.end_index(), tail);
        }
        const Copier copier = stopover.copier(tile_step, 2 * tiles.count - (tail != 0 && tail <= kFaceSide ? 1 : 0));
        const uint32_t line_bytes = grid_.segments * kSegmentBytes;
        const uint32_t stride = source_.down.stride;
        const bool clears = start > last_cleared_;
        uint32_t address = start;
        for (uint32_t phase = 0; phase < stride; ++phase) {
            uint32_t line = phase;
            const uint32_t first = address;
            for (; line < reading.known_lines; line += stride) {
                address += line_bytes;
            }
            for (uint32_t tile = 0; address != first && tile < tiles.count; ++tile) {
                const uint32_t to = first + tile * tile_step;
                noc_async_read(get_noc_addr(to - start + address_ + grid_.lines * line_bytes), to, address - first);
            }
            const uint32_t lines = divide_up(source_.lines - line, stride);
            const uint32_t origin =
                stopover.index_of(0) - reading.first_line * source_.room.pitch - reading.first_column;
            stage_lines(copier, origin, reading.left, reading.top + line, lines, address);
            if (source_.pair_lines != 0) {
                stage_lines(copier, origin, reading.left, reading.top + line + source_.pair_lines, lines,
                            address + kFaceBytes);
            } else if (copier.faces % 2 != 0 && clears) {
                clear_second_faces(address + (tiles.count - 1) * tile_step, lines * grid_.segments);
            }
            address += lines * line_bytes;
        }
        // The last tiles reach past the lines.
        for (uint32_t tile = 0; clears && tile < tiles.count; ++tile) {
            start_clearing(address + tile * tile_step, start + tile_step - address);
        }
    }

    /// Up to the end of its face.
    [[gnu::noinline]] static void clear_tail(uint32_t room, uint32_t pixels, uint32_t tail) {
        for (uint32_t index = 0; index < pixels; index += kTileSide) {
            fill_columns<uint16_t>(room + offset_of_pixel(index), tail, 0, (tail | (kFaceSide - 1)) + 1);
        }
    }

    static void clear_second_faces(uint32_t address, uint32_t segments) {
        noc_async_read_one_packet_set_state(get_noc_addr(MEM_ZEROS_BASE), kFaceBytes);
        for (; segments > 0; --segments, address += kSegmentBytes) {
            noc_async_read_one_packet_with_state(MEM_ZEROS_BASE, address + kFaceBytes);
        }
    }

    /// So many lines of one phase from `y` on. `origin` is the index that the image's first pixel would have in the
    /// room.
    [[gnu::noinline]] void stage_lines(const Copier& shared, uint32_t origin, int32_t left, int32_t y, uint32_t lines,
                                       uint32_t address) const {
        const Copier copier = shared;
        const int32_t width = source_.across.input;
        const int32_t step = grid_.segment_outputs * grid_.stride;
        const int32_t right = left + grid_.segments * step;
        for (; lines > 0; --lines, y += source_.down.stride) {
            const uint32_t line = source_.down.nearest(y);
            const uint32_t index = origin + line * source_.room.pitch;
            const bool is_padding = line != static_cast<uint32_t>(y) && !source_.repeats_edge;
            for (int32_t x = left; x != right; x += step, address += kSegmentBytes) {
                uint32_t first = 0;
                uint32_t end = kSegmentPixels;
                if (is_padding || x < 0 || x + static_cast<int32_t>(kSegmentPixels) > width) {
                    first = is_padding ? kSegmentPixels : x < 0 ? least(-x, kSegmentPixels) : 0;
                    end = is_padding ? kSegmentPixels : x < width ? least(width - x, kSegmentPixels) : 0;
                    pad(shared, index, x, {first, end - first}, address);
                }
                if (first != end) {
                    copier.exchange</*ToSegment=*/true>(index + x + first, end - first, address + first * kPageBytes);
                }
            }
        }
    }

    /// The rows of a segment before and after those `inside` the image. `index` is that of its line's first pixel.
    [[gnu::noinline]] void pad(const Copier& copier, uint32_t index, int32_t x, Span inside, uint32_t address) const {
        const auto fill = [&](uint32_t first, uint32_t end) {
            if (first < end) {
                copier.set_size(end - first);
                copier.copy(padding_, 0, 0, address + first * kPageBytes, copier.segment_step);
            }
        };
        uint32_t row = inside.end();
        if (source_.repeats_edge) {
            copier.set_size(1);
            for (uint32_t before = 0; before < inside.first; ++before) {
                copier.copy</*ToSegment=*/true>(index, address + before * kPageBytes);
            }
            const int32_t last_used = source_.across.position(grid_.width - 1, source_.across.kernel - 1);
            for (; row < kSegmentPixels && x + static_cast<int32_t>(row) <= last_used; ++row) {
                copier.copy</*ToSegment=*/true>(index + source_.across.input - 1, address + row * kPageBytes);
            }
        } else {
            fill(0, inside.first);
        }
        fill(row, kSegmentPixels);
    }

    const Grid& grid_;
    const Source& source_;
    const uint32_t padding_;
    Reading readings_[2];  // NOLINT(*-avoid-c-arrays)
    Reading* current_ = &readings_[0];
    Reading* next_ = &readings_[1];

    // Of the last pane.
    uint32_t pane_ = 0;
    uint32_t first_tile_ = 0;
    uint32_t address_ = 0;
    /// Slots are first used from the lowest up. With one tile of channels, what has been cleared in them stays so.
    uint32_t last_cleared_ = 0;
    bool has_read_ahead_ = false;
};

}  // namespace tilefuse::kernel::panes
