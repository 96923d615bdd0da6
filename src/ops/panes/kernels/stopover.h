// The pixels of a pane on their way between a tensor's tiles and segments. See contract.h.
//
// Segments do not start where tiles do, and DRAM takes as long for a few pixels as for half a tile. So whole halves
// travel, and the short copies stay within L1.
#pragma once

#include "ops/device/dataflow.h"
#include "ops/panes/contract.h"

namespace tilefuse::kernel::panes {

using namespace contract::panes;

constexpr uint32_t kFaceBytes = kSegmentPixels * kPageBytes;
constexpr uint32_t kSegmentBytes = kSegmentPages * kPageBytes;
constexpr uint32_t kTileBytes = kTilePages * kPageBytes;

/// A rectangle of an image.
struct Cutout {
    uint32_t first_pixel;
    uint32_t lines;
    uint32_t pixels;  ///< of each
};

/// Some tiles of each row of a tensor.
struct Columns {
    uint32_t row_pages;
    Span pages;  ///< of the first row
};

constexpr uint32_t offset_of_pixel(uint32_t index) { return (index + (index & -kSegmentPixels)) * kPageBytes; }

/// Starts copies within L1 between a room and segments, for so many faces of channels. The loops that use one keep a
/// copy of their own: each transfer is a store, after which members would have to be loaded again.
struct Copier {
    uint32_t room;
    uint32_t room_step;  ///< from one tile of channels to the next
    uint32_t segment_step;
    uint32_t faces;
    uint64_t here = get_noc_addr(MEM_ZEROS_BASE);

    [[gnu::always_inline]] void set_size(uint32_t pixels) const {
        noc_async_read_one_packet_set_state(here, pixels * kPageBytes);
    }

    /// Of the size that was set last.
    [[gnu::always_inline]] void copy(uint32_t from, uint32_t from_step, uint32_t from_face, uint32_t to,
                                     uint32_t to_step) const {
        for (const uint32_t end = to + faces / 2 * to_step; to != end; from += from_step, to += to_step) {
            noc_async_read_one_packet_with_state(from, to);
            noc_async_read_one_packet_with_state(from + from_face, to + kFaceBytes);
        }
        if (faces % 2 != 0) {
            noc_async_read_one_packet_with_state(from, to);
        }
    }

    template <bool ToSegment>
    [[gnu::always_inline]] void copy(uint32_t index, uint32_t rows) const {
        if constexpr (ToSegment) {
            copy(room + offset_of_pixel(index), room_step, kFaceBytes, rows, segment_step);
        } else {
            copy(rows, segment_step, kFaceBytes, room + offset_of_pixel(index), room_step);
        }
    }

    /// From 1 to 16 of the room's pixels from `index` on, and a segment's rows from `rows` on.
    template <bool ToSegment>
    [[gnu::always_inline]] void exchange(uint32_t index, uint32_t pixels, uint32_t rows) const {
        const uint32_t first = least(pixels, kSegmentPixels - index % kSegmentPixels);
        set_size(first);
        copy<ToSegment>(index, rows);
        if (first != pixels) {
            set_size(pixels - first);
            copy<ToSegment>(index + first, rows + first * kPageBytes);
        }
    }
};

/// A cutout in its room at `address`, of an image that is `width` pixels wide.
class Stopover {
public:
    Stopover(uint32_t address, Room room, uint32_t width, Cutout cutout)
        : address_(address), room_(room), width_(width), cutout_(cutout) {}

    /// Pixels are counted from the start of the room.
    uint32_t index_of(uint32_t line) const { return cutout_.first_pixel % kSegmentPixels + line * room_.pitch; }
    Copier copier(uint32_t segment_step, uint32_t faces) const { return {address_, room_.bytes, segment_step, faces}; }
    /// The same from a later tile of channels on.
    Stopover from_tile(uint32_t tile) const { return {address_ + tile * room_.bytes, room_, width_, cutout_}; }
    uint32_t end_index() const { return index_of(cutout_.lines - 1) + cutout_.pixels; }

    template <class Accessor>
    void start_reading(const Accessor& tensor, Columns columns) const {
        for_each_stretch(room_.pitch == width_, [&](Span pixels, uint32_t index) {
            const uint32_t lead = index % kSegmentPixels;
            const Span halves{pixels.first - lead, divide_up(lead + pixels.count, kSegmentPixels) * kSegmentPixels};
            for_each_run(tensor, columns, halves, index - lead, [](uint64_t there, uint32_t here, uint32_t run) {
                noc_async_read(there, here, 2 * run * kPageBytes);
            });
        });
    }

    template <class Accessor>
    void start_writing(const Accessor& tensor, Columns columns) const {
        for_each_stretch(cutout_.pixels == width_,
                         [&](Span pixels, uint32_t index) { start_writing(tensor, columns, pixels, index); });
    }

    /// Only some of the image's pixels, which lie here from `index` on.
    template <class Accessor>
    void start_writing(const Accessor& tensor, Columns columns, Span pixels, uint32_t index) const {
        for_each_run(tensor, columns, pixels, index, [](uint64_t there, uint32_t here, uint32_t run) {
            if (run < kSegmentPixels) {
                noc_async_write(here + kFaceBytes, there + kFaceBytes, run * kPageBytes);
            }
            noc_async_write(here, there, (run < kSegmentPixels ? run : 2 * run) * kPageBytes);
        });
    }

private:
    /// Calls `visit(pixels, index)` for each line, or once for them all.
    template <class Visit>
    void for_each_stretch(bool are_joined, const Visit& visit) const {
        const uint32_t stretches = are_joined ? 1 : cutout_.lines;
        const uint32_t pixels = cutout_.pixels + (cutout_.lines - stretches) * width_;
        for (uint32_t line = 0; line < stretches; ++line) {
            visit(Span{cutout_.first_pixel + line * width_, pixels}, index_of(line));
        }
    }

    /// Calls `visit(NoC address, address, pixels)` for each whole tile, each other whole half, and each rest.
    template <class Accessor, class Visit>
    void for_each_run(const Accessor& tensor, Columns columns, Span pixels, uint32_t index, const Visit& visit) const {
        const uint32_t room = address_;
        const uint32_t step = room_.bytes;
        for (uint32_t pixel = pixels.first; pixel != pixels.end();) {
            const uint32_t rest = pixels.end() - pixel;
            const uint32_t row = pixel % kTileSide;
            const uint32_t run =
                row == 0 && rest >= kTileSide ? kTileSide : least(rest, kSegmentPixels - row % kSegmentPixels);
            const uint32_t first = pixel / kTileSide * columns.row_pages + columns.pages.first;
            uint32_t address = room + offset_of_pixel(index);
            for (uint32_t page = first; page != first + columns.pages.count; ++page, address += step) {
                visit(tensor.get_noc_addr(page, offset_of_pixel(row)), address, run);
            }
            pixel += run;
            index += run;
        }
    }

    const uint32_t address_;
    const Room room_;
    const uint32_t width_;
    const Cutout cutout_;
};

}  // namespace tilefuse::kernel::panes
