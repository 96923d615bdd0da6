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

/// The faces of some pixels, for several tiles of channels.
struct Faces {
    uint32_t address;
    uint32_t tile_step;
    uint32_t face_step = kFaceBytes;
};

/// Starts copies within L1, of the size that the last `set_size` gave.
class Copier {
public:
    void set_size(uint32_t pixels) const { noc_async_read_one_packet_set_state(here_, pixels * kPageBytes); }

    [[gnu::always_inline]] static void copy(Faces from, Faces to, uint32_t faces) {
        for (; faces > 1; faces -= 2, from.address += from.tile_step, to.address += to.tile_step) {
            noc_async_read_one_packet_with_state(from.address, to.address);
            noc_async_read_one_packet_with_state(from.address + from.face_step, to.address + kFaceBytes);
        }
        if (faces > 0) {
            noc_async_read_one_packet_with_state(from.address, to.address);
        }
    }

private:
    const uint64_t here_ = get_noc_addr(MEM_ZEROS_BASE);
};

/// A cutout in its room at `address`, of an image that is `width` pixels wide.
class Stopover {
public:
    Stopover(uint32_t address, Room room, uint32_t width, Cutout cutout)
        : address_(address), room_(room), width_(width), cutout_(cutout) {}

    /// Pixels are counted from the start of the room.
    uint32_t index_of(uint32_t line) const { return cutout_.first_pixel % kSegmentPixels + line * room_.pitch; }
    Faces faces_at(uint32_t index) const { return {address_ + offset_of(index), room_.bytes}; }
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

    /// Starts to copy `pixels` from `index` on, to or from every `stride`th row of a segment.
    template <bool ToSegment>
    [[gnu::always_inline]] void exchange(const Copier& copier, uint32_t index, uint32_t pixels, Faces segment,
                                         uint32_t stride, uint32_t faces) const {
        const auto copy = [&](uint32_t run) __attribute__((always_inline)) {
            ToSegment ? Copier::copy(faces_at(index), segment, faces) : Copier::copy(segment, faces_at(index), faces);
            index += run;
            segment.address += run * stride * kPageBytes;
        };
        const uint32_t end = index + pixels;
        if (stride != 1) {
            copier.set_size(1);
        }
        while (index != end) {
            uint32_t run = 1;
            if (stride == 1) {
                run = least(end - index, kSegmentPixels - index % kSegmentPixels);
                copier.set_size(run);
            }
            copy(run);
        }
    }

private:
    static uint32_t offset_of(uint32_t index) { return (index + (index & -kSegmentPixels)) * kPageBytes; }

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
        for (uint32_t pixel = pixels.first; pixel != pixels.end();) {
            const uint32_t rest = pixels.end() - pixel;
            const uint32_t row = pixel % kTileSide;
            const uint32_t run =
                row == 0 && rest >= kTileSide ? kTileSide : least(rest, kSegmentPixels - row % kSegmentPixels);
            const uint32_t first = pixel / kTileSide * columns.row_pages + columns.pages.first;
            uint32_t address = address_ + offset_of(index);
            for (uint32_t page = first; page != first + columns.pages.count; ++page, address += room_.bytes) {
                visit(tensor.get_noc_addr(page, offset_of(row)), address, run);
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
