// What the unpacker, the matrix unit, the SFPU and the packer are set up for.
//
// Metalium leaves that state to the kernel, which must reconfigure and init before each change of format or operation.
// Here every operation of section.h says what it needs, and the set-up runs only if that is not in force. The three
// threads of a compute kernel take the same branches, so each keeps the same record.
#pragma once

#include <cstdint>
#include <type_traits>

#include "api/compute/bcast.h"
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/matmul.h"
#include "api/compute/tile_move_copy.h"
#include "ops/device/arguments.h"

namespace tilefuse::kernel {

using contract::TileKind;

/// One of a contract's circular buffers, with the format and role that the planner gave it. No bare number is one.
class Tiles {
public:
    template <class Name, class = std::enable_if_t<std::is_enum_v<Name>>>
    constexpr Tiles(Name name) : id_(name), kind_(kind_of(name)) {}

    constexpr uint32_t id() const { return id_; }
    constexpr TileKind kind() const { return kind_; }

    /// For a buffer that is chosen at run time among some of one kind: that kind is then known at compile time.
    constexpr Tiles like(Tiles other) const {
        other.id_ = id_;
        return other;
    }

private:
    static constexpr TileKind kind_of(uint32_t id) {
        constexpr uint32_t kLowBits = get_compile_time_arg_val(contract::kTileKindArgs);
        constexpr uint32_t kHighBits = get_compile_time_arg_val(contract::kTileKindArgs + 1);
        return static_cast<TileKind>((kLowBits >> id & 1) | (kHighBits >> id & 1) << 1);
    }

    uint32_t id_;
    TileKind kind_;
};

/// Counted from the front of its buffer.
struct Tile {
    Tiles buffer;
    uint32_t index = 0;
};

/// What the packer does besides converting.
struct Packing {
    bool adds = false;  ///< to what L1 holds
    bool has_relu = false;
};

namespace units {

constexpr uint32_t kUnknown = 0;
constexpr uint32_t code_of(Tiles buffer) { return static_cast<uint32_t>(buffer.kind()) + 1; }

inline uint32_t source_a = kUnknown;
inline uint32_t source_b = kUnknown;
inline uint32_t matrix = kUnknown;
inline uint32_t sfpu = kUnknown;
inline uint32_t packer = kUnknown;

/// Marks a routine of the pack thread in `sfpu`, which the math thread's inits leave alone.
constexpr uint32_t kOnPackThread = 1U << 10;

[[gnu::noinline]] inline void aim_unpackers(Tiles a, Tiles b, bool uses_b) {
    if (source_a != code_of(a)) {
        source_a = code_of(a);
        reconfig_data_format_srca(a.id());
    }
    if (uses_b && source_b != code_of(b)) {
        source_b = code_of(b);
        reconfig_data_format_srcb(b.id());
    }
    if ((sfpu & kOnPackThread) == 0) {
        sfpu = kUnknown;
    }
}

/// Whether the matrix unit has to be initialised for `operation`, a number above 0, from buffers that go to its source
/// registers A and B. If so, the unpackers are now set to their formats.
[[gnu::always_inline]] inline bool changes_matrix(uint32_t operation, Tiles a, Tiles b, bool uses_b = true) {
    const uint32_t wanted = operation << 6 | code_of(a) << 3 | code_of(b);
    if (matrix == wanted) {
        return false;
    }
    matrix = wanted;
    aim_unpackers(a, b, uses_b);
    return true;
}

/// Whether the SFPU has to be initialised for `routine`, a number above 0.
[[gnu::always_inline]] inline bool changes_sfpu(uint32_t routine) {
    if (sfpu == routine) {
        return false;
    }
    sfpu = routine;
    return true;
}

constexpr uint32_t kFormatBits = 7;
constexpr uint32_t kAddsBit = 8;
constexpr uint32_t kReluBit = 16;

[[gnu::noinline]] inline void change_packer(uint32_t wanted, uint32_t buffer) {
    if (((packer ^ wanted) & kFormatBits) != 0) {
        pack_reconfig_data_format(buffer);
    }
    if (((packer | wanted) & kAddsBit) != 0) {
        pack_reconfig_l1_acc((wanted & kAddsBit) != 0 ? 1 : 0);
    }
    if (((packer | wanted) & kReluBit) != 0) {
        pack_relu_config((wanted & kReluBit) != 0 ? ReluConfig::zero() : ReluConfig::none());
    }
    packer = wanted;
}

[[gnu::always_inline]] inline void aim_packer(Tiles buffer, Packing packing = {}) {
    const TileKind format = buffer.kind() == TileKind::ExactFp32 ? TileKind::Fp32 : buffer.kind();
    const uint32_t wanted =
        (static_cast<uint32_t>(format) + 1) | (packing.adds ? kAddsBit : 0) | (packing.has_relu ? kReluBit : 0);
    if (packer != wanted) {
        change_packer(wanted, buffer.id());
    }
}

}  // namespace units

/// The first call of a compute kernel. Any of its buffers will do.
inline void start_compute(Tiles input, Tiles output) { compute_kernel_hw_startup(input.id(), input.id(), output.id()); }

/// The last call of one that may leave the packer adding or with its ReLU on.
inline void finish_compute(Tiles output) { units::aim_packer(output); }

}  // namespace tilefuse::kernel
