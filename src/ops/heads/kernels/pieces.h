// Puts a tile together from columns of others, for heads that end inside a tile.
#pragma once

#include <cstdint>

#include "ops/device/padding.h"
#include "ops/heads/contract.h"

namespace tilefuse::kernel {

/// Copies a run of bytes from each of `rows` rows of a face column to another, a `Unit` at a time.
template <class Unit, class Layout>
inline void copy_in_units(uint32_t source, uint32_t destination, uint32_t bytes, uint32_t rows) {
    for (uint32_t row = 0; row < rows; ++row) {
        const uint32_t offset = tile_element_index(row, 0) * Layout::kElementBytes;
        volatile tt_l1_ptr Unit* from = l1_pointer<Unit>(source + offset);
        volatile tt_l1_ptr Unit* to = l1_pointer<Unit>(destination + offset);
        for (uint32_t index = 0; index < bytes / sizeof(Unit); ++index) {
            to[index] = from[index];
        }
    }
}

/// For Bfp8_b, notes beside each copied value the exponent that it had. `exponents` is a tile of bytes.
template <class Layout>
inline void note_exponents(uint32_t input, uint32_t input_column, uint32_t exponents, Span columns, uint32_t rows) {
    for (uint32_t row = 0; row < rows; ++row) {
        const uint8_t exponent = *l1_pointer<uint8_t>(input + Layout::exponent_offset_of(row, input_column));
        volatile tt_l1_ptr uint8_t* notes = l1_pointer<uint8_t>(exponents + tile_element_index(row, columns.first));
        for (uint32_t index = 0; index < columns.count; ++index) {
            notes[index] = exponent;
        }
    }
}

template <uint32_t TileBytes>
inline void copy_piece(const contract::heads::Piece& piece, uint32_t rows, uint32_t input, uint32_t output,
                       uint32_t exponents) {
    using Layout = TileLayout<TileBytes>;
    // A run ends where either tile's face does.
    for (uint32_t done = 0; done < piece.columns.count;) {
        const uint32_t from = piece.input_column + done;
        const uint32_t to = piece.columns.first + done;
        const uint32_t count =
            least(piece.columns.count - done, least(kFaceSide - from % kFaceSide, kFaceSide - to % kFaceSide));
        const uint32_t source = input + Layout::offset_of(0, from);
        const uint32_t destination = output + Layout::offset_of(0, to);
        const uint32_t bytes = count * Layout::kElementBytes;
        if ((source | destination | bytes) % sizeof(uint32_t) == 0) {
            copy_in_units<uint32_t, Layout>(source, destination, bytes, rows);
        } else {
            copy_in_units<typename Layout::Element, Layout>(source, destination, bytes, rows);
        }
        if constexpr (Layout::kExponentBytes > 0) {
            note_exponents<Layout>(input, from, exponents, {to, count}, rows);
        }
        done += count;
    }
}

/// Brings the 16 Bfp8_b values at `values`, each with its own exponent, under the least exponent that holds them all,
/// and returns it. Rounds to nearest, ties to even. The exponents of zeros are not read.
inline uint8_t share_exponent(volatile tt_l1_ptr uint8_t* values, volatile tt_l1_ptr uint8_t* exponents) {
    constexpr uint32_t kSign = 0x80;
    constexpr uint32_t kMagnitude = 0x7F;
    constexpr uint32_t kVanishingShift = 8;
    uint32_t shared = 0;
    for (uint32_t index = 0; index < kFaceSide; ++index) {
        uint32_t magnitude = values[index] & kMagnitude;
        if (magnitude == 0) {
            continue;
        }
        uint32_t needed = exponents[index];
        for (; needed > shared && 2 * magnitude <= kMagnitude; magnitude *= 2) {
            --needed;
        }
        shared = needed > shared ? needed : shared;
    }
    for (uint32_t index = 0; index < kFaceSide; ++index) {
        const uint32_t value = values[index];
        uint32_t magnitude = value & kMagnitude;
        if (magnitude == 0 || exponents[index] == shared) {
            continue;
        }
        if (exponents[index] > shared) {
            magnitude <<= exponents[index] - shared;
        } else {
            const uint32_t shift = least(shared - exponents[index], kVanishingShift);
            magnitude = (magnitude + (1U << (shift - 1)) - 1 + ((magnitude >> shift) & 1)) >> shift;
        }
        values[index] = magnitude == 0 ? 0 : (value & kSign) | magnitude;
    }
    return shared;
}

/// Ends a Bfp8_b tile, whose padding is zero.
template <uint32_t TileBytes>
inline void share_exponents(uint32_t output, uint32_t exponents) {
    using Layout = TileLayout<TileBytes>;
    for (uint32_t block = 0; block < Layout::kExponentBytes; ++block) {
        const uint32_t first = block * kFaceSide;
        *l1_pointer<uint8_t>(output + block) = share_exponent(
            l1_pointer<uint8_t>(output + Layout::kExponentBytes + first), l1_pointer<uint8_t>(exponents + first));
    }
}

}  // namespace tilefuse::kernel
