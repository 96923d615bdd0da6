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
    const auto was_launched = [&](const auto& each) {
        return PlanCache::shared().launched(PlanCache::Key(each), target) != nullptr;
    };
    // Windows are never stored, and so neither are their terms.
    if (problem.windows || was_launched(problem)) {
        return {std::nullopt, problem};
    }
    // With no launcher, as these plans are only compared.
    const Target trial{target.board, target.l1_bytes};
    const SharedPlan builder = cached_plan(plan_split_operand, building, trial);
    if (!builder->fits()) {
        return {std::nullopt, problem};
    }
    const TensorSpec terms = builder->plan().outputs.front();
    for (std::size_t index = 0; index < apart.parts.size(); ++index) {
        // The padding of built terms is zero already.
        apart.parts[index] = {terms, problem.parts[index].tiles() * kTileSide, layout.columns[index]};
    }
    Target rest{target.board, target.l1_bytes - l1_bytes_of(terms, target.board)};
    const SharedPlan product = cached_plan(plan_matmul, apart, rest);
    const double apart_cycles = builder->estimated_cycles() + cost::kLaunch + product->estimated_cycles();
    const bool stays_apart = product->fits() && was_launched(building) && was_launched(apart);
    // The plans of the route that is taken count as launched, even if the caller goes on to place the tensors
    // otherwise.
    if (!stays_apart && cached_plan(plan_matmul, problem, trial)->estimated_cycles() <= apart_cycles) {
        cached_plan(plan_matmul, problem, target);
        return {std::nullopt, problem};
    }
    rest.launcher = target.launcher;
    cached_plan(plan_split_operand, building, target);
    cached_plan(plan_matmul, apart, rest);
    return {building, apart};
}

}  // namespace tilefuse::ops
