// Who did something, and at which instruction.
#pragma once

#include <cstdint>

#include "tilefuse/emulator/observer.h"

namespace tilefuse::check {

using emulator::LaunchInfo;
using emulator::Place;
using emulator::Processor;
using emulator::Transfer;

/// The chip's five processors. Math comes last because it alone touches no memory.
enum class Unit : std::uint8_t { Brisc, Ncrisc, Unpack, Pack, Math };
inline constexpr std::uint32_t kMemoryUnits = 4;

constexpr Processor processor_of(Unit unit) {
    return unit >= Unit::Unpack ? Processor::Compute : static_cast<Processor>(unit);
}

/// A compute kernel's own loads, stores and waits count as its unpack thread's.
constexpr Unit unit_of(Processor processor) { return static_cast<Unit>(processor); }

/// Numbers the units that touch memory, through all cores.
using ThreadId = std::uint16_t;

struct Site {
    std::uint16_t core = 0;
    Unit unit = Unit::Brisc;
    std::uint32_t pc = 0;

    static Site of(ThreadId thread, std::uint32_t pc) {
        return {static_cast<std::uint16_t>(thread / kMemoryUnits), static_cast<Unit>(thread % kMemoryUnits), pc};
    }
    static Site of(const Transfer& transfer) { return {transfer.core, unit_of(transfer.processor), transfer.pc}; }

    ThreadId thread() const { return static_cast<ThreadId>(core * kMemoryUnits + static_cast<std::uint32_t>(unit)); }
    Processor processor() const { return processor_of(unit); }
    std::uint32_t kernel(const LaunchInfo& launch) const {
        return launch.kernel_on[core][static_cast<std::size_t>(processor())];
    }
};

/// The parts of DEST that a core's math and pack threads hand back and forth.
inline std::uint32_t dest_sections(const LaunchInfo& launch, std::uint32_t core) {
    const std::uint32_t kernel = launch.kernel_on[core][static_cast<std::size_t>(Processor::Compute)];
    return kernel != LaunchInfo::kNoKernel &&
                   std::get<ComputeConfig>(launch.program.kernels[kernel].config).dst_full_sync_en
               ? 1
               : 2;
}

constexpr bool is_on_core(Place place, std::uint32_t core) {
    return place.memory == BufferType::L1 && place.bank == core;
}

}  // namespace tilefuse::check
