// What upstream's SFPU routines cost for one tile, without the call.
//
// A `published` figure is from the `sfpu` table. The others are counted: the instructions that the routine of ttnn
// 0.81.1 issues, at the costs in the `instructions` table, which is one cycle each and one more for the use of a
// product that is not ready. Where a routine has both, they mostly agree to a few percent.
#include "tilefuse/core/board_timing.h"

#include <initializer_list>
#include <unordered_map>

namespace tilefuse::chip {
namespace {

/// By SfpuMode.
using Cycles = std::array<std::uint32_t, 3>;

constexpr std::uint32_t published(std::uint32_t cycles_with_call) { return cycles_with_call - kSfpuCallCycles; }
constexpr Cycles alike(std::uint32_t cycles) { return {cycles, cycles, cycles}; }

std::unordered_map<std::string_view, Cycles> routine_table() {
    std::unordered_map<std::string_view, Cycles> table{
        {"exp", {published(578), 1280, published(85)}},
        {"reciprocal", {published(280), 384, 96}},
        {"sqrt", {1024, 992, 672}},
        {"rsqrt", {1088, 1056, 736}},
        {"gelu", {published(2847), 2880, published(221)}},
        {"gelu tanh", {published(2012), 1952, 1408}},
        {"sigmoid", {published(1247), 1664, published(221)}},
        {"tanh", {published(764), 1408, 211}},
        {"silu", {1248, 1728, 1248}},
        {"log", {864, 1216, 864}},
        {"log1p", {960, 1344, 960}},
        {"exp2", {832, 896, 832}},
        {"expm1", {1248, 1824, 1248}},
        {"erf", alike(1536)},
        {"erfc", alike(2496)},
        {"sin", alike(864)},
        {"cos", alike(1024)},
        {"power", {3200, 5376, 3200}},
        {"divide", {1088, 1280, 1088}},
        {"square", {256, 96, 256}},
        {"copy", alike(published(124))},
        {"fill", alike(64)},
        {"typecast", alike(224)},
        {"clamp", alike(416)},
    };
    // One function of each group is counted, and the others are assumed to be like it.
    const auto group = [&](std::uint32_t cycles, std::initializer_list<std::string_view> functions) {
        for (const std::string_view function : functions) {
            table.emplace(function, alike(cycles));
        }
    };
    group(128, {"abs", "negate", "bitwise and", "bitwise or", "bitwise xor", "left shift", "right shift"});
    group(160, {"max", "min", "average"});
    group(192, {"add", "subtract", "reverse subtract", "multiply", "where", "mask", "threshold", "leaky relu"});
    group(256, {"greater", "greater or equal", "less", "less or equal", "equal", "not equal", "sign bit", "heaviside"});
    group(320, {"sign", "isnan", "isinf", "isfinite", "addcmul", "lerp", "normalize", "softshrink", "hardshrink",
                "hardsigmoid", "hardmish", "floor", "ceil", "trunc", "frac", "round"});
    return table;
}

const std::unordered_map<std::string_view, Cycles>& routines() {
    static const std::unordered_map<std::string_view, Cycles> table = routine_table();
    return table;
}

}  // namespace

bool has_sfpu_cost(std::string_view function) { return routines().contains(function); }

std::uint32_t sfpu_tile_cycles(std::string_view function, SfpuMode mode) {
    // Any other is assumed to be a typical transcendental function.
    constexpr Cycles kUnlisted{1248, 1728, 1248};
    const auto routine = routines().find(function);
    return (routine == routines().end() ? kUnlisted : routine->second).at(static_cast<std::size_t>(mode));
}

}  // namespace tilefuse::chip
