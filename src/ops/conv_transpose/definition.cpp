// Transposed convolution, as a plain one that never multiplies the zeros between the input's pixels.
//
// Along an axis of stride s, the positions of the full output fall into s phases. Each phase is a convolution of the
// input with some of the taps. All are computed at once, as further channels, and then moved to their places.
#include "ops/lowering/definition.h"

#include <algorithm>
#include <numeric>

#include "ops/linear/dense.h"

namespace tilefuse::ops {
namespace {

/// Of a side of the output, whose positions are listed, and of the weight that the plain convolution gets.
constexpr std::int64_t kLongestSide = 1 << 24;
constexpr std::uint64_t kMostWeights = 1U << 30;

/// Tap t of input position i adds to position `i * stride + t * dilation` of the full output.
struct Phases {
    std::uint32_t input = 0;
    std::uint32_t taps = 0;
    std::uint32_t stride = 0;
    std::uint32_t dilation = 0;
    std::uint32_t cut = 0;  ///< from the start of the full output
    std::uint32_t output = 0;

    /// How many positions of the input before its own a tap reads.
    std::uint32_t lag(std::uint32_t tap) const { return tap * dilation / stride; }
    std::uint32_t phase(std::uint32_t tap) const { return tap * dilation % stride; }
    std::uint32_t reach() const { return lag(taps - 1); }

    // Of the plain convolution.
    std::uint32_t plain_dilation() const { return dilation % stride == 0 ? dilation / stride : 1; }
    std::uint32_t plain_taps() const { return reach() / plain_dilation() + 1; }
    std::uint32_t plain_tap(std::uint32_t tap) const { return (reach() - lag(tap)) / plain_dilation(); }
    /// The steps of the full output that it leaves out.
    std::uint32_t skipped() const { return std::min(cut / stride, reach()); }
    std::uint32_t padding_before() const { return reach() - skipped(); }
    std::uint32_t padding_after() const { return std::max((cut + output - 1) / stride + 1, input) - input; }
};

struct Transposition {
    Phases down;
    Phases across;
    std::uint32_t groups = 1;
    std::uint32_t outputs = 0;

    std::uint32_t phases() const { return down.stride * across.stride; }
    /// Channels of one phase. Whole tiles can be moved as rows.
    std::uint32_t pitch() const { return phases() > 1 ? round_up(outputs, kTileSide) : outputs; }
    /// Phases come before groups among the channels, so with several the weight has zeros between the groups.
    std::uint32_t plain_groups() const { return phases() > 1 ? 1 : groups; }
    Shape plain_weight(std::uint32_t channels) const {
        return {phases() * pitch(), channels / plain_groups(), down.plain_taps(), across.plain_taps()};
    }
    Options plain_options() const {
        return {{"padding", std::vector{down.padding_before(), across.padding_before(), down.padding_after(),
                                        across.padding_after()}},
                {"dilation", std::vector{down.plain_dilation(), across.plain_dilation()}},
                {"groups", plain_groups()}};
    }
};

Phases phases_of(const Use& use, std::size_t index) {
    Phases axis{use.shape(0)[2 + index], use.shape(1)[2 + index], use.counts("stride", 2)[index],
                use.counts("dilation", 2)[index], borders_of(use).at(index)[0]};
    const double full = (axis.input - 1.0) * axis.stride + (axis.taps - 1.0) * axis.dilation + 1 +
                        use.counts("output_padding", 2, 0)[index];
    const double output = full - axis.cut - borders_of(use).at(index)[1];
    use.check().that(
        output >= 1 && full <= kLongestSide,
        "a side of the result must have 1 to {} pixels, but would have {}, and {} before its padding is cut",
        kLongestSide, output, full);
    axis.output = static_cast<std::uint32_t>(output);
    return axis;
}

Transposition transposition_of(const Use& use) {
    const Shape& shape = use.shape(0);
    const Shape& weight = use.shape(1);
    const std::uint32_t groups = use.count("groups");
    use.check().that(shape.size() == 4, "the input must have shape [N, C, H, W], but has {}", shape);
    use.check().that(weight.size() == 4 && weight[0] == shape[1] && shape[1] % groups == 0,
                     "the weight must have shape [C, outputs / groups, height, width] for {} channels in {} groups, "
                     "but has {}",
                     shape[1], groups, weight);
    const Transposition result{phases_of(use, 0), phases_of(use, 1), groups, weight[1] * groups};
    const std::uint64_t weights =
        element_count({result.down.stride, result.across.stride, result.pitch(), shape[1] / result.plain_groups(),
                       result.down.plain_taps(), result.across.plain_taps()});
    use.check().that(weights <= kMostWeights,
                     "its weight, spread over the strides' phases, may have {} elements, but has {}", kMostWeights,
                     weights);
    return result;
}

std::vector<Shape> transposed_shape(const Use& use) {
    const Transposition whole = transposition_of(use);
    const Shape shape{use.shape(0)[0], whole.outputs, whole.down.output, whole.across.output};
    check_dense(use, shape, whole.outputs, use.shape(0)[1]);
    shape_as("conv2d", use, {use.shape(0), whole.plain_weight(use.shape(0)[1])}, whole.plain_options());
    return {shape};
}

Array plain_weight(const Transposition& whole, const Array& weight) {
    const std::uint32_t channels = weight.shape()[0];
    const Shape shape = whole.plain_weight(channels);
    return {shape, [=] {
                const auto& [down, across, groups, outputs] = whole;
                Array::Values values(element_count(shape));
                const float* next = weight.values().data();
                for (std::uint32_t channel = 0; channel < channels; ++channel) {
                    const std::uint32_t first = channel / (channels / groups) * (outputs / groups);
                    for (std::uint32_t output = first; output < first + outputs / groups; ++output) {
                        for (std::uint32_t tap = 0; tap < down.taps * across.taps; ++tap) {
                            const auto [y, x] = std::pair(tap / across.taps, tap % across.taps);
                            const std::size_t row =
                                (down.phase(y) * across.stride + across.phase(x)) * whole.pitch() + output;
                            const std::size_t plane = row * shape[1] + channel % shape[1];
                            values[(plane * shape[2] + down.plain_tap(y)) * shape[3] + across.plain_tap(x)] = *next++;
                        }
                    }
                }
                return values;
            }};
}

Array plain_bias(const Transposition& whole, const Array& bias) {
    Array::Values values(std::size_t{whole.phases()} * whole.pitch());
    for (std::size_t phase = 0; phase < whole.phases(); ++phase) {
        std::ranges::copy(bias.values(), &values[phase * whole.pitch()]);
    }
    return {{whole.phases() * whole.pitch()}, std::move(values)};
}

std::vector<Operand> lower_transposed(Lowering& lowering, Operands x, const Use& use) {
    const Transposition whole = transposition_of(use);
    const auto& [down, across, groups, outputs] = whole;
    Options options = whole.plain_options();
    options["epilogue"] = use.find<Formula>("epilogue");
    options["left_gain"] = use.option("left_gain");
    const Operand weight = lowering.constant(plain_weight(whole, weight_of(lowering, *x[1], use)));
    const auto bias =
        x[2] ? std::optional(lowering.constant(plain_bias(whole, weight_of(lowering, *x[2], use)))) : std::nullopt;
    Operand y = lower_as("conv2d", lowering, {x[0], weight, bias}, options);

    const auto [images, height, width] = std::tuple(y.shape()[0], y.shape()[2], y.shape()[3]);
    y = lowering
            .permute(y.reshaped({images, down.stride, across.stride, whole.pitch(), height, width}), {0, 3, 4, 1, 5, 2})
            .reshaped({images, whole.pitch(), height * down.stride, width * across.stride});
    y = lowering.narrow(y, 1, 0, outputs);
    y = lowering.narrow(y, 2, down.cut - down.skipped() * down.stride, down.output);
    y = lowering.narrow(y, 3, across.cut - across.skipped() * across.stride, across.output);
    return {lowering.result(lowering.place(y, Arrangement::pixels()), y.shape(), Arrangement::pixels())};
}

}  // namespace

std::vector<Definition> define_conv_transpose() {
    return {
        {{"conv_transpose2d",
          "As `conv_transpose2d` of PyTorch, with a weight and a bias on the host. `padding` may also be top, left, "
          "bottom and right.",
          {{"input"},
           {"weight", Kind::Weight},
           {"bias", Kind::Weight, kOptional},
           {"stride", Kind::Integers, 1},
           {"padding", Kind::Integers, 0},
           {"output_padding", Kind::Integers, 0},
           {"groups", Kind::Integer, 1},
           {"dilation", Kind::Integers, 1},
           {"epilogue", Kind::Formula, kOptional, Access::GraphOnly},
           {"left_gain", Kind::Number, kOptional, Access::GraphOnly}},
          {{"2x2", {{1, 40, 9, 11}, {40, 24, 2, 2}, {24}}, {{"stride", 2}}},
           {"fp32-overlapping",
            {{1, 24, 9, 11}, {24, 40, 3, 3}},
            {{"stride", 2}, {"padding", 1}, {"output_padding", 1}},
            {},
            DataFormat::Float32}}},
         transposed_shape,
         lower_transposed}};
}

}  // namespace tilefuse::ops
