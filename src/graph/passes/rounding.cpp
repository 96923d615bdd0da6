// Neighbouring pixels of an input are much alike, and a first layer's filters mostly take their differences. What
// rounding adds to the sum of a filter's taps then lets the pixels' common part through, which is far larger. So the
// taps are rounded together.
#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "graph/passes/passes.h"

namespace tilefuse::graph {
namespace {

/// Each goes to the nearest bf16, or to its other neighbour if that does more for the sum than it harms the tap.
void round_together(std::span<float> taps) {
    /// How much more the square of the sum's error counts than that of one tap's.
    constexpr double kSumWeight = 16;
    constexpr std::uint32_t kLastBit = 1U << 16;
    struct Choice {
        float* tap;
        float other;
        double harm;
    };
    std::vector<Choice> choices;
    double error = 0;
    for (float& tap : taps) {
        const double exact = std::exchange(tap, from_bfloat16(to_bfloat16(tap)));
        const auto bits = std::bit_cast<std::uint32_t>(tap);
        const auto other = std::bit_cast<float>(std::abs(tap) < std::abs(exact) ? bits + kLastBit : bits - kLastBit);
        if (tap != exact && std::isfinite(tap) && std::isfinite(other)) {
            error += tap - exact;
            choices.push_back({&tap, other, std::pow(other - exact, 2) - std::pow(tap - exact, 2)});
        }
    }
    std::ranges::stable_sort(choices, {}, &Choice::harm);
    for (const auto& [tap, other, harm] : choices) {
        const double changed = error + other - *tap;
        if (kSumWeight * (error * error - changed * changed) > harm) {
            *tap = other;
            error = changed;
        }
    }
}

}  // namespace

void round_filter(Editor& graph, const Node& conv) {
    const std::optional<ops::Array> weight = graph[conv.operand(1)].constant;
    const std::size_t taps = weight ? std::size_t{weight->shape()[2]} * weight->shape()[3] : 1;
    if (taps == 1) {
        return;
    }
    const auto rounded = [weight, taps] {
        ops::Array::Values values = weight->values();
        for (std::size_t first = 0; first < values.size(); first += taps) {
            round_together(std::span(values).subspan(first, taps));
        }
        return values;
    };
    std::vector<MaybeValue> operands = conv.operands;
    operands[1] = graph.constant({weight->shape(), rounded});
    graph.replace(conv.result(), graph.add("conv2d", operands, conv.options));
}

}  // namespace tilefuse::graph
