#include "ops/matmul/exact.h"

#include <algorithm>
#include <bit>

#include "ops/elementwise/plan.h"

namespace tilefuse::ops {
namespace {

constexpr std::uint32_t kProductGroup = 8;
constexpr std::uint64_t kMostCombedElements = 1U << 24;

/// x several times along its axis K: as its high term, on the left through each of the combs, and once as its low term.
Operand terms_of(Lowering& lowering, const Checks& check, Operand x, bool is_left, std::uint32_t combs) {
    const std::uint32_t axis = x.rank() - (is_left ? 1 : 2);
    const std::uint32_t length = round_up(x.shape()[axis], kFaceSide);
    const std::uint32_t low_copy = combs + (is_left ? 0 : 1);
    std::vector<std::int64_t> indices;
    Array::Values highs;
    Array::Values lows;
    for (std::uint32_t copy = 0; copy < combs + 2; ++copy) {
        for (std::uint32_t k = 0; k < length; ++k) {
            const bool is_combed_out = is_left && copy < combs && k % combs != copy;
            indices.push_back(k < x.shape()[axis] ? std::int64_t{k} : -1);
            highs.push_back(copy != low_copy && !is_combed_out ? 1 : 0);
            lows.push_back(copy == low_copy ? 1 : 0);
        }
    }
    x = lowering.select(x, axis, indices);
    const Shape shape = is_left ? Shape{x.shape()[axis]} : Shape{x.shape()[axis], 1};
    const Formula high = term(Function::KeepBits, {operand(0)}, std::bit_cast<float>(0xFFFFC000U));
    const Formula low = term(Function::Subtract, {operand(0), high});
    const Formula chosen = term(
        Function::Add, {term(Function::Multiply, {low, operand(2)}), term(Function::Multiply, {high, operand(1)})});
    return add_elementwise(lowering, check, chosen,
                           {lowering.result(lowering.place(x)), lowering.constant({shape, std::move(highs)}),
                            lowering.constant({shape, std::move(lows)})});
}

}  // namespace

std::pair<Operand, Operand> exact_factors(Lowering& lowering, const Checks& check, const Operand& left,
                                          const Operand& right) {
    const bool is_large = std::max(element_count(left.shape()), element_count(right.shape())) > kMostCombedElements;
    const std::uint32_t combs = is_large ? 1 : kProductGroup;
    return {terms_of(lowering, check, left, true, combs), terms_of(lowering, check, right, false, combs)};
}

}  // namespace tilefuse::ops
