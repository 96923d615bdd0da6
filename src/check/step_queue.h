// One core's events of one round, kept small until they can be replayed.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "check/site.h"

namespace tilefuse::check {

/// Bytes of a circular buffer that the unpacker reads or the packer writes: `pieces` runs, `stride` apart.
struct TileRange {
    std::uint32_t address;
    std::uint32_t bytes;
    std::uint32_t stride;
    std::uint32_t pieces;
    std::uint8_t buffer;
    bool accumulates = false;  ///< the packer adds to what is there
};

/// A call of the handshake over DEST, or else a use of the SFPU.
struct DestStep {
    emulator::TileAction action;
    bool on_pack_thread;
};

class StepQueue {
public:
    void add(const emulator::Event& event);
    void clear() {
        steps_.clear();
        scalars_.clear();
    }

    /// Calls `visit(unit, pc, step)` in order, with an event's body, a TileRange or a DestStep.
    template <class Visit>
    void for_each(Visit visit) const {
        auto scalar = scalars_.begin();
        const auto visit_scalars = [&](std::size_t end) {
            for (; scalar != scalars_.begin() + static_cast<std::ptrdiff_t>(end); ++scalar) {
                visit(scalar->unit, scalar->pc, scalar->access);
            }
        };
        for (const Step& step : steps_) {
            visit_scalars(step.scalars_before);
            std::visit([&](const auto& body) { visit(step.unit, step.pc, body); }, step.body);
        }
        visit_scalars(scalars_.size());
    }

private:
    using Body =
        std::variant<emulator::TransferIssued, emulator::TransferLanded, emulator::BarrierPassed, emulator::BufferEvent,
                     emulator::BufferAddressed, emulator::SemaphorePassed, emulator::ArgumentRead,
                     emulator::KernelEnded, emulator::CounterEvent, emulator::BufferCallSkipped, TileRange, DestStep>;
    struct Step {
        Unit unit;
        std::uint32_t pc;
        std::uint32_t scalars_before;
        Body body;
    };
    /// Loads and stores far outnumber the rest, so they have a list of smaller records.
    struct Scalar {
        Unit unit;
        std::uint32_t pc;
        emulator::L1Access access;
    };

    void push(Unit unit, std::uint32_t pc, const Body& body) {
        steps_.push_back({unit, pc, static_cast<std::uint32_t>(scalars_.size()), body});
    }
    void add_scalar(Unit unit, std::uint32_t pc, const emulator::L1Access& access);
    void add_call(std::uint32_t pc, const emulator::TileEvent& event);
    void add_tiles(Unit unit, std::uint32_t pc, const emulator::TileAccess& access, std::uint32_t tiles,
                   bool accumulates = false);

    std::vector<Step> steps_;
    std::vector<Scalar> scalars_;
};

}  // namespace tilefuse::check
