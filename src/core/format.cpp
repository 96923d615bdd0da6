#include "tilefuse/core/format.h"

namespace tilefuse {

std::string_view name_of(DataFormat format) {
    switch (format) {
        case DataFormat::Float32:
            return "Float32";
        case DataFormat::Float16_b:
            return "Float16_b";
        case DataFormat::Bfp8_b:
            return "Bfp8_b";
        case DataFormat::Bfp4_b:
            return "Bfp4_b";
        case DataFormat::Int32:
            return "Int32";
        case DataFormat::UInt16:
            return "UInt16";
        case DataFormat::UInt32:
            return "UInt32";
        case DataFormat::UInt8:
            return "UInt8";
    }
    return "an unknown format";
}

std::string_view name_of(MathFidelity fidelity) {
    switch (fidelity) {
        case MathFidelity::LoFi:
            return "LoFi";
        case MathFidelity::HiFi2:
            return "HiFi2";
        case MathFidelity::HiFi3:
            return "HiFi3";
        case MathFidelity::HiFi4:
            return "HiFi4";
    }
    return "an unknown fidelity";
}

}  // namespace tilefuse
