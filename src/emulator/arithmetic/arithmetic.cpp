#include "emulator/arithmetic/arithmetic.h"

#include <string>

#include "emulator/arithmetic/scalar/scalar.h"
#include "emulator/arithmetic/simd/simd.h"
#include "tilefuse/core/error.h"

namespace tilefuse::arithmetic {
namespace {

/// The SFPU routines follow no rule of the chip that a twin could restate, so it takes the portable ones.
Target make_scalar_twin(Target twin) {
    twin.name = "scalar";
    twin.unpack = scalar::unpack;
    twin.pack = scalar::pack;
    twin.transpose = scalar::transpose;
    twin.broadcast = scalar::broadcast;
    twin.move = scalar::move;
    twin.prepare_left = twin.prepare_right = [](MatmulOperand& /*operand*/, MathFidelity /*fidelity*/) {};
    twin.matmul = scalar::matmul;
    twin.elementwise = scalar::elementwise;
    twin.reduce = reduce_tile<scalar::transpose, scalar::pool_face>;
    return twin;
}

bool has_layout(DataFormat format, size_t row_stride_bytes) {
    switch (format) {
        case DataFormat::Bfp8_b:
        case DataFormat::Bfp4_b:
            return row_stride_bytes == 0;
        case DataFormat::Float32:
        case DataFormat::Float16_b:
        case DataFormat::Int32:
        case DataFormat::UInt32:
        case DataFormat::UInt16:
        case DataFormat::UInt8:
            return true;
    }
    return false;
}

}  // namespace

bool can_unpack(const UnpackOptions& options) { return has_layout(options.format, options.row_stride_bytes); }

bool can_pack(const PackOptions& options) {
    const bool can_accumulate = options.format == DataFormat::Float16_b || element_bits(options.format) == 32;
    return has_layout(options.format, options.row_stride_bytes) && (can_accumulate || !options.accumulate);
}

std::vector<const Target*> host_targets() {
    std::vector<const Target*> targets = simd::supported_targets();
    static const Target kScalarTwin = make_scalar_twin(*targets.back());
    targets.push_back(&kScalarTwin);
    return targets;
}

const Target& find_target(std::string_view name) {
    std::string choices;
    for (const Target* target : host_targets()) {
        if (name.empty() || name == target->name) {
            return *target;
        }
        choices.append(choices.empty() ? "" : ", ").append(target->name);
    }
    throw InvalidInput("the SIMD target must be one that this host can run (" + choices + "), got '" +
                       std::string(name) + "'");
}

}  // namespace tilefuse::arithmetic
