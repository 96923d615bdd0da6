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
        const Copier copier =
            stopover_.copier(kTileBytes, least(2 * columns_.pages.count, grid_.faces - 2 * columns_.pages.first));
        const uint32_t outputs = grid_.segment_outputs;
        const uint32_t stride = grid_.stride;
        const uint32_t row_bytes = columns_.pages.count * kTileBytes;
        if (stride != 1) {
            copier.set_size(1);
        }
        for (uint32_t line = 0; line < cutout_.lines; ++line) {
            uint32_t index = stopover_.index_of(line);
            const uint32_t end = index + cutout_.pixels;
            for (uint32_t segment = line * grid_.segments; index < end; ++segment, index += outputs) {
                const uint32_t rows = address + segment / 2 * row_bytes + segment % 2 * kSegmentBytes;
                const uint32_t pixels = least(outputs, end - index);
                if (stride == 1) {
                    copier.exchange<ToSegments>(index, pixels, rows);
                    continue;
                }
                for (uint32_t pixel = 0; pixel < pixels; ++pixel) {
                    copier.copy<ToSegments>(index + pixel, rows + pixel * stride * kPageBytes);
                }
            }
        }
        noc_async_read_barrier();
    }

    const Grid& grid_;
    const Columns columns_;
    const Cutout cutout_;
    const Stopover stopover_;
};

}  // namespace tilefuse::kernel::panes
