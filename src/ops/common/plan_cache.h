// The owner of all plans. A planner is a pure function of its problem and target, so they serve every backend.
#pragma once

#include <any>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

using SharedPlan = std::shared_ptr<const Planned>;

/// The plans that were asked for last.
class PlanCache {
public:
    static PlanCache& shared();

    /// The plan of the newest entry for `target` whose problem `matches`; if there is none, what `plan` returns.
    SharedPlan find(const std::any& problem, const std::function<bool(const std::any&)>& matches, const Target& target,
                    const std::function<Planned()>& plan);

private:
    struct Entry {
        std::any problem;
        Target target;
        SharedPlan plan;
    };

    std::mutex mutex_;
    std::list<Entry> entries_;  // the most recently used first
};

/// `Problem` holds all that the planner reads (specs and options), has `==`, and belongs to that planner alone.
template <class Problem>
SharedPlan cached_plan(Planned (*planner)(const Problem&, const Target&), const Problem& problem,
                       const Target& target) {
    const auto matches = [&](const std::any& other) {
        const auto* same_kind = std::any_cast<Problem>(&other);
        return same_kind != nullptr && *same_kind == problem;
    };
    return PlanCache::shared().find(problem, matches, target, [&] { return planner(problem, target); });
}

/// For the L1 that the inputs' backend has free.
template <class Problem>
std::vector<Tensor> plan_and_run(Planned (*planner)(const Problem&, const Target&), const Problem& problem,
                                 const std::vector<Tensor>& inputs) {
    return run(cached_plan(planner, problem, target_of(inputs.front().backend()))->plan(), inputs);
}

}  // namespace tilefuse::ops
