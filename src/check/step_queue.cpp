#include "check/step_queue.h"

#include <algorithm>
#include <type_traits>

namespace tilefuse::check {

using emulator::BufferAction;

void StepQueue::add(const emulator::Event& event) {
    const Unit unit = unit_of(event.processor);
    std::visit(
        [&]<class Kind>(const Kind& body) {
            if constexpr (std::is_same_v<Kind, emulator::L1Access>) {
                add_scalar(unit, event.pc, body);
            } else if constexpr (std::is_same_v<Kind, emulator::TileEvent>) {
                for (const emulator::TileInput& input : body.inputs()) {
                    if (input.route != emulator::Route::FromDest) {
                        add_tiles(Unit::Unpack, event.pc, input.l1, input.tiles);
                    }
                }
                if (body.action == emulator::TileAction::Pack) {
                    add_tiles(Unit::Pack, event.pc, body.packed, 1);
                }
            } else if constexpr (std::is_same_v<Kind, emulator::BufferEvent>) {
                const bool at_front = body.action == BufferAction::Waited || body.action == BufferAction::Popped;
                push(unit == Unit::Unpack && !at_front ? Unit::Pack : unit, event.pc, body);
            } else if constexpr (std::is_same_v<Kind, emulator::TransferLanded>) {
                if (body.place.memory == BufferType::L1) {
                    push(unit, event.pc, body);
                }
            } else if constexpr (std::is_same_v<Kind, emulator::ArgumentRead>) {
                if (body.index >= body.count) {
                    push(unit, event.pc, body);
                }
            } else if constexpr (std::is_constructible_v<Body, Kind>) {
                push(unit, event.pc, body);
            }
        },
        event.body);
}

void StepQueue::add_scalar(Unit unit, std::uint32_t pc, const emulator::L1Access& access) {
    const bool follows_scalar = !scalars_.empty() && (steps_.empty() || steps_.back().scalars_before < scalars_.size());
    if (follows_scalar) {
        // The turns of a polling loop are all the same.
        const Scalar& last = scalars_.back();
        if (last.pc == pc && last.unit == unit && last.access.address == access.address &&
            last.access.value == access.value) {
            return;
        }
    }
    scalars_.push_back({unit, pc, access});
}

void StepQueue::add_tiles(Unit unit, std::uint32_t pc, const emulator::TileAccess& access, std::uint32_t tiles) {
    // A stale format is a finding of its own, and would make a larger tile of the buffer's.
    const std::uint32_t bytes = std::min<std::uint32_t>(access.bytes, tile_bytes(access.format.data));
    if (access.row_stride != 0) {
        for (std::uint32_t tile = 0; tile < tiles; ++tile) {
            push(unit, pc,
                 TileRange{access.address + tile * access.tile_stride, bytes / kTileSide, access.row_stride, kTileSide,
                           access.buffer});
        }
    } else if (access.tile_stride == bytes) {
        push(unit, pc, TileRange{access.address, tiles * bytes, 0, 1, access.buffer});
    } else {
        push(unit, pc, TileRange{access.address, bytes, access.tile_stride, tiles, access.buffer});
    }
}

}  // namespace tilefuse::check
