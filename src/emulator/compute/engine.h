// One core's unpacker, matrix unit, SFPU, DEST and packer.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "emulator/circular_buffers.h"
#include "emulator/compute/dest.h"
#include "emulator/event_sink.h"
#include "emulator/l1.h"
#include "tilefuse/core/program.h"
#include "tilefuse/emulator/emulator.h"

namespace tilefuse::emulator {

namespace vector {
class VectorUnit;
}

/// What a compute kernel's launch gives the engine. All of it outlives the launch.
struct ComputeContext {
    const ComputeConfig& config;
    L1& l1;
    BufferPort& fronts;  ///< the unpack thread's
    BufferPort& backs;   ///< the pack thread's
    EventSink& events;
    bool looks_for_nan = false;
    bool has_sfpu_code = false;  ///< any trap of abi::Vector
};

/// Made once for each core of a device, on first use. Only one thread uses it at a time, though not always the same
/// one.
class ComputeEngine {
public:
    /// Throws InvalidInput if the options name a SIMD target that the host lacks.
    static std::unique_ptr<ComputeEngine> create(const Options& options);

    ComputeEngine() = default;
    ComputeEngine(const ComputeEngine&) = delete;
    ComputeEngine& operator=(const ComputeEngine&) = delete;
    virtual ~ComputeEngine() = default;

    /// Forgets the last kernel's configuration.
    virtual void start(const ComputeContext& context) = 0;

    /// Serves a trap from abi::Trap::FirstCompute on; a result goes into `arguments[0]`. Returns false if it must wait
    /// for room in a circular buffer: the same trap comes again later. A start-up or an init programs only `units`.
    /// Throws Fault.
    virtual bool serve(std::uint32_t trap, std::span<std::uint32_t, 8> arguments, std::uint8_t units) = 0;

    virtual const compute::Dest& dest() const = 0;

    /// Serves the traps of abi::Vector, during the launch.
    virtual vector::VectorUnit& vector_unit() = 0;

    static constexpr std::uint8_t kAllUnits = tile_unit::kUnpacker | tile_unit::kMatrix | tile_unit::kPacker;
};

}  // namespace tilefuse::emulator
