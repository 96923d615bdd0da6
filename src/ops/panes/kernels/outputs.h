// Moves a pane's outputs between its tiles in L1 and a tensor that has the output's shape. See contract.h.
#pragma once

#include "ops/panes/kernels/stopover.h"

namespace tilefuse::kernel::panes {

/// In L1 the pane has its tiles row by row. `room` is the address of the grid's room for each of its columns.
class Outputs {
public:
    Outputs(const Grid& grid, uint32_t room, uint32_t pane, Columns columns)
        : grid_(grid),
          columns_(columns),
          cutout_(cutout_of(grid, pane)),
          stopover_(room, grid.room, grid.width, cutout_) {}

    /// The tiles at `address` are free again on return. The writes have only been started, and must have
    /// left the room before it is used again.
    template <class Accessor>
    void write(uint32_t address, const Accessor& tensor) const {
        if (grid_.writes_segments) {
            for (uint32_t line = 0; line < cutout_.lines; ++line) {
                const Stopover segment(segment_at(address, line), {0, kTileBytes}, 0, {});
                segment.start_writing(tensor, columns_, {cutout_.first_pixel + line * grid_.width, cutout_.pixels}, 0);
            }
            noc_async_writes_flushed();
            return;
        }
        exchange</*ToSegments=*/false>(address);
        stopover_.start_writing(tensor, columns_);
    }

    template <class Accessor>
    void start_reading(const Accessor& tensor) const {
        stopover_.start_reading(tensor, columns_);
    }

    /// After `start_reading`. Rows that are no outputs stay as they are.
    void finish_reading(uint32_t address) const {
        noc_async_read_barrier();
        exchange</*ToSegments=*/true>(address);
    }

private:
    static Cutout cutout_of(const Grid& grid, uint32_t pane) {
        const Place place = grid.place_of(pane);
        return {(place.image * grid.height + place.y) * grid.width + place.x, least(grid.lines, grid.height - place.y),
                least(grid.segments * grid.segment_outputs, grid.width - place.x)};
    }

    uint32_t segment_at(uint32_t address, uint32_t segment) const {
        return address + segment / 2 * columns_.pages.count * kTileBytes + segment % 2 * kSegmentBytes;
    }

    template <bool ToSegments>
    [[gnu::noinline]] void exchange(uint32_t address) const {
        const Copier copier;
        const uint32_t tiles = columns_.pages.count;
        for (uint32_t line = 0; line < cutout_.lines; ++line) {
            uint32_t segment = line * grid_.segments;
            for_each_chunk({stopover_.index_of(line), cutout_.pixels}, grid_.segment_outputs, [&](Span pixels) {
                const Faces faces{segment_at(address, segment), kTileBytes};
                stopover_.exchange<ToSegments>(copier, pixels.first, pixels.count, faces, grid_.stride, 2 * tiles);
                ++segment;
            });
        }
        noc_async_read_barrier();
    }

    const Grid& grid_;
    const Columns columns_;
    const Cutout cutout_;
    const Stopover stopover_;
};

}  // namespace tilefuse::kernel::panes
