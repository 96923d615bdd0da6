// Puts tiles of an image's windows together in L1. See contract.h.
#pragma once

#include "ops/device/padding.h"
#include "ops/device/tile_cache.h"
#include "ops/windows/contract.h"

namespace tilefuse::kernel {

/// The image is the tensor in `Slot`. `Cache` has the geometry's slots, and `Fill` a tile.
template <uint32_t Slot, uint32_t Cache, uint32_t Fill>
class Windows {
public:
    explicit Windows(const contract::windows::Geometry& geometry)
        : geometry_(geometry),
          fill_(get_write_ptr(Fill)),
          cache_(get_write_ptr(Cache), geometry.slot_tiles() * kTileBytes, geometry.cache_slots) {
        fill_words(fill_, Layout::kFaceBytes, geometry.fill_word);
    }

    /// Starts the copies that make `rows` by `k` tiles. They are there after a plain read barrier.
    [[gnu::noinline]] void start(Span rows, Span k, Landing landing) {
        first_pixel_ = cursor_at(rows.first * kTileSide);
        const uint32_t taps = geometry_.taps();
        const uint32_t group_stride = taps * geometry_.group_faces;
        const uint32_t end = least(2 * k.end(), taps * geometry_.faces);
        for (uint32_t face = 2 * k.first; face < end;) {
            const uint32_t group = face / group_stride;
            const uint32_t width = geometry_.faces_of(group);
            const uint32_t base = group * group_stride;
            const uint32_t group_end = least(end, base + taps * width);
            uint32_t tap = (face - base) / width;
            const uint32_t first_row = tap / geometry_.across.kernel;
            select_group(group);
            prefetch(rows, {first_row, (group_end - 1 - base) / width / geometry_.across.kernel + 1 - first_row});
            for (; face < group_end; ++tap) {
                const uint32_t first = face - base - tap * width;
                const Span faces{first, least(width - first, group_end - face)};
                copy_tap(rows, tap, faces, face - 2 * k.first, landing);
                face += faces.count;
            }
        }
        // K ends half way through a tile.
        for (uint32_t row = 0; end < 2 * k.end() && row < rows.count; ++row) {
            const uint32_t tile = landing.address + (k.count - 1) * landing.k_stride_bytes + row * kTileBytes;
            start_clearing(tile + Layout::offset_of(0, kFaceSide), Layout::kFaceBytes);
            start_clearing(tile + Layout::offset_of(kFaceSide, kFaceSide), Layout::kFaceBytes);
        }
    }

    /// The barrier for `start`, after which the cache may replace any tile.
    void settle() { cache_.settle(); }

private:
    static constexpr uint32_t kTileBytes = get_tile_size(Cache);
    using Layout = TileLayout<kTileBytes>;
    static constexpr uint32_t kRowBytes = Layout::kFaceRowBytes;

    /// A pixel of the output.
    struct Cursor {
        uint32_t image;
        uint32_t y;
        uint32_t x;
    };

    Cursor cursor_at(uint32_t pixel) const {
        const uint32_t line = pixel / geometry_.across.output;
        const uint32_t image = line / geometry_.down.output;
        return {image, line - image * geometry_.down.output, pixel - line * geometry_.across.output};
    }

    /// By no more than the rest of its line.
    void advance(Cursor& cursor, uint32_t pixels) const {
        cursor.x += pixels;
        if (cursor.x == geometry_.across.output) {
            cursor.x = 0;
            if (++cursor.y == geometry_.down.output) {
                cursor.y = 0;
                ++cursor.image;
            }
        }
    }

    /// The first pixel of the image's line that is nearest to a tap.
    uint32_t line_under(const Cursor& cursor, uint32_t tap_row) const {
        const uint32_t y = geometry_.down.nearest(geometry_.down.position(cursor.y, tap_row));
        return (cursor.image * geometry_.down.input + y) * geometry_.across.input;
    }

    void select_group(uint32_t group) {
        const uint32_t first = group * geometry_.group_faces / 2;
        columns_ = {first, least(geometry_.slot_tiles(), geometry_.row_tiles - first)};
        slot_shift_ = group * geometry_.group_shift;
    }

    uint32_t first_page_of(uint32_t tile_row) const { return tile_row * geometry_.row_tiles + columns_.first; }
    uint32_t slot_of(uint32_t tile_row) const { return (tile_row + slot_shift_) % geometry_.cache_slots; }

    [[gnu::noinline]] void fetch(uint32_t first_page, uint32_t address) const {
        const auto image = tensor<Slot>();
        for (uint32_t tile = 0; tile < columns_.count; ++tile) {
            noc_async_read(image.get_noc_addr(first_page + tile), address + tile * kTileBytes, kTileBytes);
        }
    }

    void prefetch(Span rows, Span tap_rows) {
        const contract::windows::Axis& across = geometry_.across;
        Cursor cursor = first_pixel_;
        for (uint32_t left = rows.count * kTileSide; left > 0 && cursor.image < geometry_.images;) {
            const uint32_t pixels = least(left, across.output - cursor.x);
            const uint32_t first = across.nearest(across.position(cursor.x, 0));
            const uint32_t last = across.nearest(across.position(cursor.x + pixels - 1, across.kernel - 1));
            for (uint32_t tap_row = tap_rows.first; tap_row < tap_rows.end(); ++tap_row) {
                const uint32_t line = line_under(cursor, tap_row);
                for (uint32_t row = (line + first) / kTileSide; row <= (line + last) / kTileSide; ++row) {
                    const uint32_t page = first_page_of(row);
                    cache_.prefetch(page, slot_of(row), [&](uint32_t address) { fetch(page, address); });
                }
            }
            advance(cursor, pixels);
            left -= pixels;
        }
    }

    [[gnu::noinline]] uint32_t find(uint32_t tile_row) {
        const uint32_t page = first_page_of(tile_row);
        return cache_.find(
            page, slot_of(tile_row), [&](uint32_t address) { fetch(page, address); },
            [&](uint32_t address) {
                if (geometry_.tail_columns != 0 && columns_.end() == geometry_.row_tiles) {
                    fill_columns<typename Layout::Element>(address + (columns_.count - 1) * kTileBytes,
                                                           geometry_.tail_columns, 0,
                                                           (geometry_.tail_columns | (kFaceSide - 1)) + 1);
                }
            });
    }

    /// The faces of a tap take turns between the left and the right half of a tile, in the cache and where they land.
    struct Walk {
        uint32_t offset;  ///< of the first
        uint32_t step;    ///< to the second
        uint32_t period;  ///< from each to the next but one

        static Walk from_face(uint32_t face, uint32_t tile_stride) {
            const uint32_t within = face % 2 * Layout::kFaceBytes;
            return {face / 2 * tile_stride + within, within != 0 ? tile_stride - within : Layout::kFaceBytes,
                    tile_stride};
        }
    };

    /// What all runs of one tap have in common.
    struct Tap {
        Walk source;
        Walk target;
        uint32_t faces;
        uint32_t landing;
        // The tile row of the image that was last looked up, and where it is.
        uint32_t held_row;
        uint32_t held_address;

        /// Of a row of the strip, in the tap's first face.
        uint32_t place_of(uint32_t row) const {
            return landing + target.offset + row / kFaceSide * (kTileBytes / 2) + row % kFaceSide * kRowBytes;
        }
    };

    /// Calls `visit(from, to)` for each face.
    template <class Visit>
    [[gnu::always_inline]] static void for_each_face(uint32_t from, Walk source, uint32_t to, Walk target,
                                                     uint32_t faces, const Visit& visit) {
        for (; faces > 1; faces -= 2, from += source.period, to += target.period) {
            visit(from, to);
            visit(from + source.step, to + target.step);
        }
        if (faces > 0) {
            visit(from, to);
        }
    }

    [[gnu::always_inline]] static void copy_run(uint32_t from, Walk source, uint32_t to, const Tap& tap,
                                                uint32_t pixels) {
        noc_async_read_one_packet_set_state(get_noc_addr(from), pixels * kRowBytes);
        for_each_face(from, source, to, tap.target, tap.faces,
                      [](uint32_t origin, uint32_t place) { noc_async_read_one_packet_with_state(origin, place); });
    }

    [[gnu::noinline]] void fill(const Tap& tap, Span rows) const {
        for (uint32_t row = rows.first; row < rows.end();) {
            const uint32_t pixels = least(rows.end() - row, kFaceSide - row % kFaceSide);
            copy_run(fill_, {0, 0, 0}, tap.place_of(row), tap, pixels);
            row += pixels;
        }
    }

    /// Of a pixel of the image, in the tap's first face.
    [[gnu::always_inline]] uint32_t address_of(Tap& tap, uint32_t pixel) {
        if (pixel / kTileSide != tap.held_row) {
            tap.held_row = pixel / kTileSide;
            tap.held_address = find(tap.held_row) + tap.source.offset;
        }
        return tap.held_address + Layout::offset_of(pixel % kTileSide, 0);
    }

    /// Neighbouring pixels go together, as far as a face reaches on both sides.
    [[gnu::noinline]] void copy_neighbours(Tap& tap, Span rows, uint32_t pixel) {
        for (uint32_t row = rows.first; row < rows.end();) {
            const uint32_t pixels =
                least(rows.end() - row, kFaceSide - (row % kFaceSide > pixel % kFaceSide ? row : pixel) % kFaceSide);
            copy_run(address_of(tap, pixel), tap.source, tap.place_of(row), tap, pixels);
            row += pixels;
            pixel += pixels;
        }
    }

    /// Any others go one by one.
    [[gnu::noinline]] void copy_apart(Tap& tap, Span rows, uint32_t pixel, uint32_t stride) {
        for (uint32_t row = rows.first; row < rows.end();) {
            const uint32_t first = row;
            const uint32_t from = address_of(tap, pixel);
            const uint32_t face_end = (pixel | (kFaceSide - 1)) + 1;
            const uint32_t end = least(rows.end(), (row | (kFaceSide - 1)) + 1);
            for (; row < end && pixel < face_end; ++row) {
                pixel += stride;
            }
            noc_async_read_one_packet_set_state(get_noc_addr(from), kRowBytes);
            for_each_face(
                from, tap.source, tap.place_of(first), tap.target, tap.faces,
                [bytes = (row - first) * kRowBytes, step = stride * kRowBytes](uint32_t origin, uint32_t place) {
                    for (const uint32_t last = place + bytes; place != last; place += kRowBytes, origin += step) {
                        noc_async_read_one_packet_with_state(origin, place);
                    }
                });
        }
    }

    /// `pixel` is the nearest one of the image.
    void copy_border(Tap& tap, Span rows, uint32_t pixel) {
        if (rows.count == 0) {
            return;
        }
        if (geometry_.repeats_edge) {
            copy_apart(tap, rows, pixel, 0);
        } else {
            fill(tap, rows);
        }
    }

    /// `faces` count within the group, and `place` is the first one's among those that land.
    void copy_tap(Span tile_rows, uint32_t number, Span faces, uint32_t place, Landing landing) {
        const contract::windows::Axis& across = geometry_.across;
        const uint32_t tap_row = number / across.kernel;
        const uint32_t tap_column = number - tap_row * across.kernel;
        Tap tap{Walk::from_face(faces.first, kTileBytes),
                Walk::from_face(place, landing.k_stride_bytes),
                faces.count,
                landing.address,
                ~0U,
                0};
        // The output's columns whose pixel under this tap lies in the image.
        const int32_t origin = across.position(0, tap_column);
        const int32_t room = static_cast<int32_t>(across.input) - origin;
        const uint32_t first = origin < 0 ? divide_up(-origin, across.stride) : 0;
        const uint32_t end = room > 0 ? divide_up(room, across.stride) : 0;

        const uint32_t all_rows = tile_rows.count * kTileSide;
        uint32_t row = 0;
        for (Cursor cursor = first_pixel_; row < all_rows && cursor.image < geometry_.images;) {
            const uint32_t pixels = least(all_rows - row, across.output - cursor.x);
            const uint32_t line = line_under(cursor, tap_row);
            const bool is_off =
                static_cast<uint32_t>(geometry_.down.position(cursor.y, tap_row)) >= geometry_.down.input;
            if (is_off && !geometry_.repeats_edge) {
                fill(tap, {row, pixels});
            } else {
                const uint32_t before = first > cursor.x ? least(first - cursor.x, pixels) : 0;
                const Span inside{row + before, overlap({cursor.x, pixels}, {first, end - first}).count};
                const uint32_t pixel = line + origin + (cursor.x + before) * across.stride;
                copy_border(tap, {row, before}, line);
                if (across.stride == 1) {
                    copy_neighbours(tap, inside, pixel);
                } else {
                    copy_apart(tap, inside, pixel, across.stride);
                }
                copy_border(tap, {inside.end(), row + pixels - inside.end()}, line + across.input - 1);
            }
            advance(cursor, pixels);
            row += pixels;
        }
        if (row < all_rows) {
            fill(tap, {row, all_rows - row});
        }
    }

    const contract::windows::Geometry geometry_;
    const uint32_t fill_;
    TileCache cache_;
    Span columns_{};  // the group's tiles in a tile row
    uint32_t slot_shift_ = 0;
    Cursor first_pixel_{};  // of the strip
};

}  // namespace tilefuse::kernel
