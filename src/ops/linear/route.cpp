#include "ops/linear/route.h"

#include "ops/common/cost.h"
#include "ops/split_operand/layout.h"

namespace tilefuse::ops {

Route route_terms(MatmulProblem problem, Precision precision, const Target& target) {
    const TensorSpec& first = problem.parts.front().x;
    const SplitProblem building{problem.parts, precision, problem.term_format, output_memory({}, first)};
    const OperandLayout layout(precision, building.operand_parts(), building.plain_format);
    problem.term_format = layout.format;
    problem.left_terms = building.terms();

    MatmulProblem apart = problem;
    problem.builds_terms = true;
    // Windows are never stored, and so neither are their terms.
    const SharedPlan builder = problem.windows ? nullptr : cached_plan(plan_split_operand, building, target);
    if (!builder || !builder->fits()) {
        return {std::nullopt, problem};
    }
    const TensorSpec terms = builder->plan().outputs.front();
    for (std::size_t index = 0; index < apart.parts.size(); ++index) {
        // The padding of built terms is zero already.
        apart.parts[index] = {terms, problem.parts[index].tiles() * kTileSide, layout.columns[index]};
    }
    const Target rest{target.board, target.l1_bytes - l1_bytes_of(terms, target.board)};
    const double apart_cycles =
        builder->estimated_cycles() + cost::kLaunch + cached_plan(plan_matmul, apart, rest)->estimated_cycles();
    if (cached_plan(plan_matmul, problem, target)->estimated_cycles() <= apart_cycles) {
        return {std::nullopt, problem};
    }
    return {building, apart};
}

}  // namespace tilefuse::ops
