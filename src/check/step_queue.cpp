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
                add_call(event.pc, body);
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

void StepQueue::add_call(std::uint32_t pc, const emulator::TileEvent& event) {
    using emulator::TileAction;
    for (const emulator::TileInput& input : event.inputs()) {
        if (input.route != emulator::Route::FromDest) {
            add_tiles(Unit::Unpack, pc, input.l1, input.tiles);
        }
    }
    if (event.action == TileAction::Pack) {
        add_tiles(Unit::Pack, pc, event.packed, 1, event.accumulates);
    } else if (event.units == emulator::tile_unit::kSfpu ||
               (TileAction::Acquire <= event.action && event.action <= TileAction::Release)) {
        push(Unit::Pack, pc, DestStep{event.action, event.on_pack_thread});
    }
}

void StepQueue::add_tiles(Unit unit, std::uint32_t pc, const emulator::TileAccess& access, std::uint32_t tiles,
                          bool accumulates) {
    // A stale format is a finding of its own, and would make a larger tile of the buffer's.
    const std::uint32_t bytes = std::min<std::uint32_t>(access.bytes, tile_bytes(access.format.data, access.rows));
    const auto add_range = [&](std::uint32_t address, std::uint32_t each, std::uint32_t stride, std::uint32_t pieces) {
        push(unit, pc, TileRange{address, each, stride, pieces, access.buffer, accumulates});
    };
    if (access.row_stride != 0) {
        for (std::uint32_t tile = 0; tile < tiles; ++tile) {
            add_range(access.address + tile * access.tile_stride, bytes / access.rows, access.row_stride, access.rows);
        }
    } else if (access.tile_stride == bytes) {
        add_range(access.address, tiles * bytes, 0, 1);
    } else {
        add_range(access.address, bytes, access.tile_stride, tiles);
    }
}

}  // namespace tilefuse::check
