#include "ops/common/checks.h"

#include <algorithm>

#include "tilefuse/core/error.h"

namespace tilefuse::ops {

void Checks::layout(std::string_view name, const TensorSpec& spec, Layout wanted) const {
    that(spec.layout == wanted, "{} must be {}, but is {}", name, wanted == Layout::Tile ? "tiled" : "row-major", spec);
    that(spec.tile_rows == kTileSide, "{} must have 32x32 tiles, but is {}", name, spec);
}

void Checks::format(std::string_view name, const TensorSpec& spec, std::initializer_list<DataFormat> allowed) const {
    if (std::ranges::find(allowed, spec.format) != allowed.end()) {
        return;
    }
    std::string names;
    for (const DataFormat format : allowed) {
        names += names.empty() ? "" : " or ";
        names += name_of(format);
    }
    fail("{} must be {}, but is {}", name, names, spec.format);
}

void Checks::rank(std::string_view name, const TensorSpec& spec, std::size_t least, std::size_t most) const {
    if (spec.shape.size() < least || spec.shape.size() > most) {
        const std::string range = least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
        fail("{} must have {} axes, but its shape is {}", name, range, spec.shape);
    }
}

void Checks::shape(std::string_view name, const TensorSpec& spec, const Shape& wanted) const {
    that(spec.shape == wanted, "{} must have shape {}, but has {}", name, wanted, spec.shape);
}

void Checks::tiled(std::string_view name, const TensorSpec& spec, std::initializer_list<DataFormat> allowed) const {
    layout(name, spec, Layout::Tile);
    format(name, spec, allowed);
    that(spec.element_count() > 0, "{} must not be empty, but its shape is {}", name, spec.shape);
}

void Checks::raise(const std::string& message) const { throw InvalidInput(fmt::format("{}: {}", operation_, message)); }

}  // namespace tilefuse::ops
