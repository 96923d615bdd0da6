#include "ops/attention/problem.h"

#include <cmath>

#include "ops/common/checks.h"
#include "ops/softmax/mask.h"
#include "ops/split_operand/layout.h"

namespace tilefuse::ops {
namespace {

constexpr std::size_t kBatchAxis = 0;
constexpr std::size_t kHeadAxis = 1;
constexpr std::size_t kHeadsRank = 4;

/// The matrix unit truncates fp32 queries to 11 bits and keys to 10. Each loses half a last place on average, and a
/// significand's reciprocal averages 0.72, so scores come out too small. The scale makes up for it, which halves the
/// error of the result.
constexpr float kFp32ScoreGain = 1 + 0.72F * (0x1p-11F + 0x1p-10F);

void check_precise_options(const Checks& checks, const AttentionProblem& problem) {
    checks.that(!problem.approximate, "precise does not go with approximate");
    checks.that(!problem.truncate_scores, "precise does not go with truncate_scores");
    checks.that(problem.fidelity.value_or(MathFidelity::HiFi4) == MathFidelity::HiFi4,
                "precise does not go with a math_fidelity other than HiFi4");
}

void check_separate_operands(const Checks& checks, const AttentionProblem& problem) {
    const TensorSpec& query = problem.query;
    checks.rank("Q", query, kHeadsRank, kHeadsRank);
    checks.tiled("K", problem.key, {query.format});
    checks.tiled("V", problem.value, {query.format});
    checks.rank("K", problem.key, kHeadsRank, kHeadsRank);
    const Shape keys = {query.shape[kBatchAxis], query.shape[kHeadAxis], problem.key.rows(), query.columns()};
    checks.shape("K", problem.key, keys);
    checks.shape("V", problem.value, keys);
}

contract::attention::Scaling scaling_for(float scale, DataFormat format, MathFidelity fidelity) {
    using contract::attention::Scaling;
    if (scale == 1) {
        return Scaling::None;
    }
    int exponent = 0;
    const bool keeps_query = format != DataFormat::Float32 && fidelity != MathFidelity::LoFi;
    return keeps_query && std::frexp(scale, &exponent) == 0.5F ? Scaling::PowerOfTwo : Scaling::Any;
}

}  // namespace

AttentionSizes::AttentionSizes(const AttentionProblem& problem)
    : queries(problem.query.rows()), keys(problem.key.rows()) {
    const Checks checks("attention");
    const TensorSpec& query = problem.query;
    checks.tiled("Q", query, {DataFormat::Float16_b, DataFormat::Float32, DataFormat::Bfp8_b});
    if (problem.heads) {
        batches = problem.first_tiles.front() ? query.batches() : query.shape[kBatchAxis];
        heads = problem.heads->front();
        head_size = problem.heads->back();
    } else {
        check_separate_operands(checks, problem);
        batches = query.shape[kBatchAxis];
        heads = query.shape[kHeadAxis];
        head_size = query.columns();
    }
    const Shape merged = {batches, queries, heads * head_size};

    scale = problem.scale.value_or(1.0F / std::sqrt(static_cast<float>(head_size)));
    checks.that(std::isfinite(scale), "the scale must be finite, but is {}", scale);
    const bool is_fp32 = query.format == DataFormat::Float32;
    if (problem.precise) {
        check_precise_options(checks, problem);
    } else if (is_fp32 && problem.truncation_gain) {
        scale *= kFp32ScoreGain;
    }
    fidelity = problem.fidelity.value_or(is_fp32 || problem.precise ? MathFidelity::HiFi4 : MathFidelity::HiFi2);
    // Without a mask, nothing comes between the scores and their exponential, which can scale them at no cost.
    constexpr float kLeastScale = 0x1p-20F;
    if (!is_fp32 && !problem.precise && !problem.approximate && !problem.truncate_scores && !problem.mask &&
        scale >= kLeastScale && scale <= 1) {
        std::swap(scale, exponent_scale);
    }
    scaling = scaling_for(scale, query.format, fidelity);
    if (problem.mask) {
        mask = mask_layout(checks, *problem.mask, {batches, heads, queries, keys});
        // That takes the mask first, and the products then lose their last bits to it, which only fp32 would show.
        mask.is_broadcast = flag(mask.row_stride == 0 && !problem.precise && !problem.truncate_scores &&
                                 problem.query.format != DataFormat::Float32);
    }
    if (problem.split) {
        output = OperandLayout(*problem.split, {{merged.back(), true}}).spec(merged, problem.memory);
    } else {
        output = {merges_heads() ? merged : Shape{batches, heads, queries, head_size}, query.format, Layout::Tile,
                  problem.memory};
    }
}

}  // namespace tilefuse::ops
