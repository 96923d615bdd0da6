// Hands one core's events to the observers.
#pragma once

#include <cstdint>
#include <span>

#include "tilefuse/emulator/observer.h"

namespace tilefuse::emulator {

struct InstructionCounts {
    std::uint64_t all = 0;
    PipelineCounts pipeline;
};

class EventSink {
public:
    EventSink(std::uint32_t core, std::span<Observer* const> observers) : core_(core), observers_(observers) {}

    /// Hot paths ask before they build an event.
    bool active() const { return !observers_.empty(); }

    /// Says whose instruction later `emit(body)` calls belong to.
    void set_origin(Processor processor, std::uint32_t pc, const InstructionCounts& counts) {
        processor_ = processor;
        pc_ = pc;
        if (active()) {
            counts_ = counts;
        }
    }
    std::uint32_t pc() const { return pc_; }

    template <class Body>
    void emit(const Body& body) const {
        emit_at(pc_, body);
    }

    /// For what falls due now of an earlier call.
    template <class Body>
    void emit_at(std::uint32_t pc, const Body& body) const {
        if (active()) {
            emit(Event{processor_, pc, counts_.all, body, counts_.pipeline});
        }
    }

    void emit(const Event& event) const {
        for (Observer* observer : observers_) {
            observer->observe(core_, event);
        }
    }

private:
    std::uint32_t core_;
    std::span<Observer* const> observers_;
    Processor processor_ = Processor::Brisc;
    std::uint32_t pc_ = 0;
    InstructionCounts counts_;
};

}  // namespace tilefuse::emulator
