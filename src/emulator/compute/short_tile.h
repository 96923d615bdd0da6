// Tiles of fewer than 32 rows. The arithmetic only knows whole tiles, so they pass through one.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <vector>

#include "emulator/compute/dest.h"

namespace tilefuse::emulator::compute {

/// The bytes of a whole tile, in four faces, whose top rows are a short tile's and whose others are zeros.
class WholeTile {
public:
    /// `l1` is the first byte of one of the access's tiles.
    WholeTile(const TileAccess& access, const std::byte* l1) : access_(access) {
        for_each_piece([&](std::size_t own, std::size_t other, std::size_t count) {
            std::memcpy(&bytes_[own], l1 + other, count);
        });
    }

    std::byte* data() { return bytes_.data(); }

    void write_back(std::byte* l1) const {
        for_each_piece([&](std::size_t own, std::size_t other, std::size_t count) {
            std::memcpy(l1 + other, &bytes_[own], count);
        });
    }

private:
    /// Calls `visit(offset here, offset in L1, bytes)`.
    template <class Visit>
    void for_each_piece(Visit visit) const {
        const std::size_t first = tile_exponent_bytes(access_.configured.data);
        access_.for_each_face_row([&](const TileAccess::FaceRow& part) {
            const std::size_t index = tile_element_index(part.row, part.column) / kFaceSide;
            visit(first + index * part.bytes, part.offset, part.bytes);
            if (first != 0) {
                visit(index, part.exponent_offset, 1);
            }
        });
    }

    TileAccess access_;
    alignas(Tile) std::array<std::byte, sizeof(Tile)> bytes_{};
};

/// A call on short tiles writes only the top faces of its slots. This puts the others back when its scope ends.
class KeptBottomFaces {
public:
    KeptBottomFaces(Dest& dest, std::uint32_t rows, std::uint32_t first_slot, std::uint32_t slots = 1)
        : dest_(dest), first_slot_(first_slot) {
        for (std::uint32_t index = 0; rows < kTileSide && index < slots; ++index) {
            kept_.push_back(dest.read(first_slot + index));
        }
    }
    KeptBottomFaces(const KeptBottomFaces&) = delete;
    KeptBottomFaces& operator=(const KeptBottomFaces&) = delete;

    ~KeptBottomFaces() {
        for (std::uint32_t index = 0; index < kept_.size(); ++index) {
            std::memcpy(&dest_.update(first_slot_ + index).at(kFaceSide, 0), &kept_[index].at(kFaceSide, 0),
                        sizeof(Tile) / 2);
        }
    }

private:
    Dest& dest_;
    std::uint32_t first_slot_;
    std::vector<Tile> kept_;
};

}  // namespace tilefuse::emulator::compute
