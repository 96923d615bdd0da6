// Resizing, in PyTorch's terms and in ONNX's. They differ in where a position of the output lies in the input.
#include "ops/lowering/definition.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/resize/passes.h"

namespace tilefuse::ops {
namespace {

using Coordinate = std::function<float(float)>;

constexpr std::uint64_t kMostTaps = 1U << 26;

std::uint32_t checked_length(const Use& use, double length) {
    use.check().that(length >= 1 && length <= kMostPositions,
                     "an axis that is resized must have 1 to {} elements, but one would have {}", kMostPositions,
                     length);
    return static_cast<std::uint32_t>(length);
}

/// `count` positive numbers, or one for all of them.
std::vector<double> ratios_of(const Use& use, std::string_view name, std::size_t count) {
    std::vector<double> ratios = use.numbers(name);
    use.check().that(ratios.size() == 1 || ratios.size() == count, "{} must have 1 or {} values, but has {}", name,
                     count, ratios.size());
    for (const double ratio : ratios) {
        use.check().that(ratio > 0 && std::isfinite(ratio), "{} must be positive and finite, but is {}", name, ratio);
    }
    ratios.resize(count, ratios.front());
    return ratios;
}

AxisResize::Filter filter_named(std::string_view mode) {
    using enum AxisResize::Filter;
    return mode.ends_with("linear") ? Linear : mode.ends_with("cubic") ? Cubic : mode == "area" ? Area : Nearest;
}

/// `step` is the distance in the input between two positions of the output.
Coordinate pytorch_coordinate(const Use& use, const AxisResize& axis, const std::string& mode, float step) {
    if (mode == "nearest") {
        const bool is_plain = axis.output == axis.input || axis.output == 2 * axis.input;
        step = is_plain ? static_cast<float>(axis.input) / static_cast<float>(axis.output) : step;
        return [=](float at) { return std::floor(at * step); };
    }
    if (mode == "nearest-exact") {
        return [=](float at) { return std::floor((at + 0.5F) * step); };
    }
    const bool is_aligned = use.has("align_corners") && use.flag("align_corners");
    if (axis.output == axis.input && (mode != "bicubic" || use.flag("antialias"))) {
        return std::identity();
    }
    if (is_aligned && !use.flag("antialias")) {
        return [=](float at) { return at * step; };
    }
    return [=](float at) { return (at + 0.5F) * step - 0.5F; };
}

std::vector<AxisResize> pytorch_axes(const Use& use) {
    const Checks& check = use.check();
    const Shape& shape = use.shape(0);
    check.that(shape.size() >= 3 && shape.size() <= 5, "the input must be [N, C] and 1 to 3 more axes, but is {}",
               shape);
    const std::size_t count = shape.size() - 2;
    const std::string& mode =
        use.text("mode", {"nearest", "nearest-exact", "linear", "bilinear", "trilinear", "bicubic", "area"});
    const AxisResize::Filter filter = filter_named(mode);
    const bool blends = filter == AxisResize::Filter::Linear || filter == AxisResize::Filter::Cubic;
    const std::size_t wanted = mode == "linear" ? 1 : mode == "trilinear" ? 3 : 2;
    check.that(!blends || count == wanted, "the mode {} needs an input of {} axes, but it is {}", mode, wanted + 2,
               shape);
    check.that(blends || !use.has("align_corners"), "align_corners does not go with the mode {}", mode);
    check.that(blends || !use.flag("antialias"), "antialias does not go with the mode {}", mode);
    check.that(use.has("size") != use.has("scale_factor"), "it takes either size or scale_factor");
    const auto is_set = [&](std::string_view name) { return use.has(name) && use.flag(name); };
    check.that(!use.has("size") || !is_set("recompute_scale_factor"), "recompute_scale_factor does not go with size");

    std::vector<AxisResize> axes;
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint32_t input = checked_length(use, shape[2 + index]);
        const double factor = use.has("size") ? 0 : ratios_of(use, "scale_factor", count)[index];
        const std::uint32_t output =
            checked_length(use, use.has("size") ? use.counts("size", count)[index] : std::floor(input * factor));
        float step = static_cast<float>(input) / static_cast<float>(output);
        if (is_set("align_corners")) {
            step = output > 1 ? static_cast<float>(input - 1) / static_cast<float>(output - 1) : 0;
        } else if (factor != 0 && !is_set("recompute_scale_factor")) {
            step = static_cast<float>(1 / factor);
        }
        AxisResize& axis = axes.emplace_back(AxisResize{input, output, filter});
        axis.coordinate = pytorch_coordinate(use, axis, mode, step);
        if (use.flag("antialias") && output != input) {
            axis.stretch = std::max(step, 1.0F);
            axis.cubic_coefficient = -0.5;
            axis.excludes_outside = true;
        }
    }
    return axes;
}

/// The option `roi` has all axes' starts and then their ends, as shares of their lengths.
Coordinate cropping_coordinate(const Use& use, const AxisResize& axis, std::size_t index) {
    const std::vector<double>& roi = use.numbers("roi");
    const std::size_t rank = use.shape(0).size();
    use.check().that(roi.size() == 2 * rank, "roi must have {} values, but has {}", 2 * rank, roi.size());
    const auto [start, end] = std::pair(static_cast<float>(roi[index]), static_cast<float>(roi[rank + index]));
    return [=, last = static_cast<float>(axis.input - 1), steps = static_cast<float>(axis.output - 1)](float at) {
        const float coordinate =
            steps > 0 ? start * last + at * (end - start) * last / steps : (start + end) / 2 * last;
        return coordinate >= 0 && coordinate <= last ? coordinate : std::numeric_limits<float>::quiet_NaN();
    };
}

Coordinate onnx_coordinate(const Use& use, const AxisResize& axis, std::size_t index, float scale) {
    const std::string& kind =
        use.text("coordinates", {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                                 "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
    const auto [input, output] = std::pair(static_cast<float>(axis.input), static_cast<float>(axis.output));
    if (kind == "tf_crop_and_resize") {
        return cropping_coordinate(use, axis, index);
    }
    if (kind == "asymmetric" || scale == 1) {
        return [=](float at) { return at / scale; };
    }
    if (axis.output == 1 && (kind == "align_corners" || kind == "pytorch_half_pixel")) {
        return [](float /*at*/) { return 0.0F; };
    }
    if (kind == "align_corners") {
        return [=](float at) { return at * (input - 1) / (output - 1); };
    }
    if (kind == "half_pixel_symmetric") {
        const double offset = input / 2 * (1 - output / (scale * input));
        return [=](float at) { return static_cast<float>(offset + (at + 0.5) / scale - 0.5); };
    }
    return [=, half = kind == "tf_half_pixel_for_nn" ? 0 : 0.5F](float at) { return (at + 0.5F) / scale - half; };
}

Coordinate rounded_coordinate(const Use& use, const Coordinate& exact) {
    const std::string& rounding = use.text("rounding", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    // ONNX Runtime takes what is this close to the middle between two pixels as a tie.
    constexpr double kTie = 1e-6;
    const double slack = rounding.starts_with("round") ? 0.5 + kTie : 0;
    return [=, goes_up = rounding == "ceil" || rounding == "round_prefer_floor"](float at) {
        return static_cast<float>(goes_up ? std::ceil(exact(at) - slack) : std::floor(exact(at) + slack));
    };
}

std::vector<AxisResize> onnx_axes(const Use& use) {
    const Shape& shape = use.shape(0);
    const AxisResize::Filter filter = filter_named(use.text("mode", {"nearest", "linear", "cubic"}));
    std::vector<AxisResize> axes;
    for (std::size_t index = 0; index < shape.size(); ++index) {
        const auto scale = static_cast<float>(ratios_of(use, "scales", shape.size())[index]);
        AxisResize& axis =
            axes.emplace_back(AxisResize{.input = checked_length(use, shape[index]),
                                         .output = checked_length(use, use.counts("sizes", shape.size(), 0)[index]),
                                         .filter = filter,
                                         .stretch = use.flag("antialias") ? std::max(1.0 / scale, 1.0) : 1,
                                         .cubic_coefficient = use.number("cubic_coefficient"),
                                         .excludes_outside = use.flag("exclude_outside")});
        axis.coordinate = onnx_coordinate(use, axis, index, scale);
        if (filter == AxisResize::Filter::Nearest) {
            axis.coordinate = rounded_coordinate(use, axis.coordinate);
        }
    }
    return axes;
}

Definition resizing(Signature signature, std::vector<AxisResize> (*axes_of)(const Use&)) {
    signature.parameters.push_back({"as_planes", Kind::Flag, false, Access::GraphOnly});
    const auto infer = [=](const Use& use) {
        const std::vector<AxisResize> axes = axes_of(use);
        Shape shape(use.shape(0).begin(), use.shape(0).end() - std::ssize(axes));
        for (const AxisResize& axis : axes) {
            use.check().that(axis.most_taps() * axis.output <= kMostTaps,
                             "an axis may have {} taps in all, but has {} positions with {} each", kMostTaps,
                             axis.output, axis.most_taps());
            shape.push_back(axis.output);
        }
        return std::vector<Shape>{shape};
    };
    const auto lower = [=, name = signature.name](Lowering& lowering, Operands x, const Use& use) {
        const float fill = use.has("fill") ? static_cast<float>(use.number("fill")) : 0;
        return std::vector{add_resize(lowering, name, *x[0], axes_of(use), fill, use.flag("as_planes"))};
    };
    return {signature, infer, lower};
}

}  // namespace

std::vector<Definition> define_resize() {
    return {
        resizing({"interpolate",
                  "As `interpolate` of PyTorch: resizes the axes after `[N, C]` to `size`, or by `scale_factor`.",
                  {{"input"},
                   {"size", Kind::Integers, kOptional},
                   {"scale_factor", Kind::Numbers, kOptional},
                   {"mode", Kind::Text, "nearest"},
                   {"align_corners", Kind::Flag, kOptional},
                   {"recompute_scale_factor", Kind::Flag, kOptional},
                   {"antialias", Kind::Flag, false}},
                  {{"nearest", {{2, 3, 19, 70}}, {{"size", {45, 50}}}},
                   {"bilinear", {{2, 3, 19, 70}}, {{"size", {45, 50}}, {"mode", "bilinear"}}},
                   {"trilinear", {{1, 2, 3, 9, 40}}, {{"scale_factor", 1.7}, {"mode", "trilinear"}}},
                   {"fp32-bicubic",
                    {{1, 2, 40, 70}},
                    {{"size", {17, 90}}, {"mode", "bicubic"}, {"antialias", true}},
                    1e-6,
                    DataFormat::Float32}}},
                 pytorch_axes),
        // ONNX's Resize, with a size and a scale for every axis.
        resizing({"resize",
                  "",
                  {{"input"},
                   {"sizes", Kind::Integers},
                   {"scales", Kind::Numbers},
                   {"mode", Kind::Text, "nearest"},
                   {"coordinates", Kind::Text, "half_pixel"},
                   {"rounding", Kind::Text, "round_prefer_floor"},
                   {"cubic_coefficient", Kind::Number, -0.75},
                   {"exclude_outside", Kind::Flag, false},
                   {"antialias", Kind::Flag, false},
                   {"roi", Kind::Numbers, kOptional},
                   {"fill", Kind::Number, 0}}},
                 onnx_axes),
    };
}

}  // namespace tilefuse::ops
