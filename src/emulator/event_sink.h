// Hands one core's events to the observers.
#pragma once

#include <algorithm>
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
            counts_ = thread_at(pc) == ComputeThread::All ? counts : furthest_of_threads(counts);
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
    /// Observers see one compute processor, whose counts never fall.
    const InstructionCounts& furthest_of_threads(const InstructionCounts& counts) {
        const PipelineCounts most = furthest_.pipeline;
        furthest_ = {
            std::max(furthest_.all, counts.all),
            {std::max(most.interlocks, counts.pipeline.interlocks), std::max(most.divisions, counts.pipeline.divisions),
             std::max(most.dividend_bits, counts.pipeline.dividend_bits)}};
        return furthest_;
    }

    std::uint32_t core_;
    std::span<Observer* const> observers_;
    Processor processor_ = Processor::Brisc;
    std::uint32_t pc_ = 0;
    InstructionCounts counts_;
    InstructionCounts furthest_;
};

}  // namespace tilefuse::emulator
