#include "ops/split_operand/input.h"

#include <algorithm>
#include <map>

#include "ops/split_operand/layout.h"

namespace tilefuse::ops {
namespace {

namespace split = contract::split;

/// Reading goes on while compute splits a run, and while a linear multiplies its terms.
constexpr std::uint32_t kLandingTiles = 3 * split::kRunTiles;

Shape with_width(Shape shape, std::uint32_t width) {
    shape.back() = width;
    return shape;
}

void check_part_count(const Checks& check, std::size_t count) {
    check.that(count >= 1 && count <= split::kMaxParts, "the input must have 1 to {} parts, but has {}",
               split::kMaxParts, count);
}

split::Source source_of(const TensorSpec& spec, std::uint32_t first_column, bool is_skip) {
    const bool is_fp32 = spec.format == DataFormat::Float32;
    const split::Buffer input = is_fp32 ? split::kFp32Input : split::kBf16Input;
    const split::Buffer skip = is_fp32 ? split::kFp32Skip : split::kBf16Skip;
    return {spec.page_grid()[1], first_column, is_skip ? skip : input};
}

std::map<split::Buffer, DataFormat> landing_buffers(const PartSpecs& parts) {
    std::map<split::Buffer, DataFormat> buffers;
    for (const PartSpec& part : parts) {
        buffers[source_of(part.x, 0, false).buffer] = part.x.format;
        if (part.skip) {
            buffers[source_of(*part.skip, 0, true).buffer] = part.skip->format;
        }
    }
    return buffers;
}

}  // namespace

Input::Input(const Checks& check, const std::vector<InputPart>& parts, const std::optional<Tensor>& whole_skip) {
    check_part_count(check, parts.size());
    if (whole_skip) {
        check_whole_skip(check, parts, *whole_skip);
        check.that(starts_on_tiles(parts),
                   "one skip for all parts needs widths that are multiples of 32, but for the "
                   "last: give each part a skip of its own");
    }
    for (const InputPart& part : parts) {
        const TensorSpec& x = part.x.spec();
        const std::string name = parts.size() == 1 ? "x" : fmt::format("part {} of x", specs.size());
        check.tiled(name, x, {DataFormat::Float16_b, DataFormat::Float32, DataFormat::Bfp8_b});
        check.rank(name, x, 1, TensorSpec::kMaxRank);
        check.shape(name, x, with_width(parts.front().x.shape(), x.columns()));
        PartSpec spec{.x = x, .width = x.columns()};
        tensors.push_back(part.x);

        if (const std::optional<Tensor>& skip = whole_skip ? whole_skip : part.skip) {
            check.tiled("skip", skip->spec(), {DataFormat::Float16_b, DataFormat::Float32});
            if (whole_skip) {
                check.that(!part.skip, "{} has a skip of its own as well as the one for all parts", name);
                spec.skip_first_column = k_tiles_of(specs);
            } else {
                check.shape("skip", skip->spec(), x.shape);
            }
            spec.skip = skip->spec();
            tensors.push_back(*skip);
        }
        specs.push_back(std::move(spec));
    }
}

Input::Input(const Checks& check, const SplitOperand& operand) {
    check_part_count(check, operand.parts.size());
    const OperandLayout layout(operand.precision, operand.parts);
    const TensorSpec& x = operand.tensor.spec();
    check.rank("the split operand", x, 1, TensorSpec::kMaxRank);
    check.tiled("the split operand", x, {layout.format});
    check.shape("the split operand", x, layout.spec(x.shape, x.memory).shape);
    for (std::size_t index = 0; index < operand.parts.size(); ++index) {
        check.that(operand.parts[index].width > 0, "part {} of the split operand must not be empty", index);
        specs.push_back({.x = x, .width = operand.parts[index].width, .columns = layout.columns[index]});
        tensors.push_back(operand.tensor);
    }
}

bool starts_on_tiles(const std::vector<InputPart>& parts) {
    return parts.empty() || std::all_of(parts.begin(), parts.end() - 1,
                                        [](const InputPart& part) { return part.x.spec().columns() % kTileSide == 0; });
}

void check_whole_skip(const Checks& check, const std::vector<InputPart>& parts, const Tensor& skip) {
    std::uint32_t width = 0;
    for (const InputPart& part : parts) {
        check.rank("x", part.x.spec(), 1, TensorSpec::kMaxRank);
        width += part.x.spec().columns();
    }
    check.shape("skip", skip.spec(), with_width(parts.front().x.shape(), width));
}

std::ptrdiff_t place_parts(PartSpecs& parts, const std::vector<TensorSpec>& specs) {
    auto spec = specs.begin();
    for (PartSpec& part : parts) {
        part.x = *spec++;
        part.skip = part.skip ? std::optional(*spec++) : std::nullopt;
    }
    return spec - specs.begin();
}

std::uint32_t row_tiles_of(const PartSpecs& parts) { return parts.front().x.page_grid()[0]; }

std::uint32_t k_tiles_of(const PartSpecs& parts) {
    std::uint32_t tiles = 0;
    for (const PartSpec& part : parts) {
        tiles += part.tiles();
    }
    return tiles;
}

double row_bytes_of(const PartSpecs& parts) {
    double bytes = 0;
    for (const PartSpec& part : parts) {
        bytes += static_cast<double>(part.tiles()) * (part.x.page_bytes() + (part.skip ? part.skip->page_bytes() : 0));
    }
    return bytes;
}

std::uint32_t term_building_bytes(const PartSpecs& parts, DataFormat term_format) {
    std::uint32_t bytes = split::kRunTiles * tile_bytes(term_format);
    for (const auto& [buffer, format] : landing_buffers(parts)) {
        bytes += kLandingTiles * tile_bytes(format);
    }
    return bytes;
}

std::vector<split::Part> declare_parts(PlanBuilder& builder, const PartSpecs& parts,
                                       std::vector<std::uint32_t>& slots) {
    std::vector<split::Part> list;
    std::uint32_t first_tile = 0;
    for (const PartSpec& part : parts) {
        const auto index = static_cast<std::uint32_t>(list.size());
        slots.insert(slots.end(), {split::slot_of_part(index), split::slot_of_skip(index)});
        builder.input(split::slot_of_part(index), part.x);
        split::Source skip{0, 0, split::kNoBuffer};
        if (part.skip) {
            builder.input(split::slot_of_skip(index), *part.skip);
            skip = source_of(*part.skip, part.skip_first_column, true);
        }
        list.push_back({.k = {first_tile, part.tiles()},
                        .last_columns = part.width - (part.tiles() - 1) * kTileSide,
                        .x = source_of(part.x, 0, false),
                        .skip = skip,
                        .terms = part.columns});
        first_tile += part.tiles();
    }
    return list;
}

void declare_term_building(PlanBuilder& builder, const PartSpecs& parts, DataFormat term_format) {
    builder.tiles(split::kRounded, term_format, split::kRunTiles);
    for (const auto& [buffer, format] : landing_buffers(parts)) {
        builder.exact_tiles(buffer, format, kLandingTiles);
    }
}

}  // namespace tilefuse::ops
