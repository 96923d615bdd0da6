// The vector unit, which works on DEST in place.
#pragma once

#include <cstdint>
#include <span>

#include "emulator/compute/machine.h"
#include "emulator/compute/sfpu_routines.h"

namespace tilefuse::emulator::compute {

/// The SFPU's part of an InitCheck.
struct SfpuInit {
    enum class Routine : std::uint8_t { Usual, Narrow, Approximate };

    abi::Sfpu function = abi::Sfpu::None;
    Routine routine = Routine::Usual;
    bool folds = false;                // `sfpu_reduce`
    abi::Axis axis = abi::Axis::None;  // of a broadcast
    bool operator==(const SfpuInit&) const = default;
};

class Sfpu {
public:
    explicit Sfpu(Machine& machine) : machine_(machine) {}

    void init(abi::SfpuMode mode, bool folds);

    /// `operands` holds the indices of `mode.tiles` slots, then scalars.
    void apply(abi::SfpuMode mode, std::uint32_t result_index, std::span<const std::uint32_t> operands);

    /// Reduces `tiles` slots that lie side by side into the first one's first column or row.
    void fold(abi::SfpuMode mode, std::uint32_t index, std::uint32_t tiles);

private:
    /// A call with its slots resolved.
    struct Call {
        abi::SfpuMode mode;
        const SfpuFunction& function;
        const SfpuRoutine& routine;
        std::uint8_t result;
        std::array<std::uint32_t, kMaxSfpuOperands> operands;
    };

    TileEvent event_of(abi::SfpuMode mode, bool folds, std::uint8_t result) const;
    void report(const Call& call);
    void compute(const Call& call);
    arithmetic::SfpuOptions options_of(abi::SfpuMode mode) const;

    Machine& machine_;
    std::array<SfpuInit, 2> last_inits_;  // by Thread: each has its own addressing and recorded instructions
    SfpuInit loaded_;                     // the last init that loaded constants
};

}  // namespace tilefuse::emulator::compute
