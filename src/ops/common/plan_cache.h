// How an operation runs: plan once for each problem and target, then launch.
#pragma once

#include <any>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

/// The plans that a backend ran last.
class PlanCache {
public:
    static PlanCache& of(Backend& backend);

    /// The plan of the newest entry for `target` whose problem `matches`; if there is none, what `plan` returns.
    std::shared_ptr<const Plan> find(const std::any& problem, const std::function<bool(const std::any&)>& matches,
                                     const Target& target, const std::function<Plan()>& plan);

private:
    struct Entry {
        std::any problem;
        Target target;
        std::shared_ptr<const Plan> plan;
    };

    std::mutex mutex_;
    std::list<Entry> entries_;  // the most recently used first
};

/// `Problem` holds all that the planner reads (specs and options), has `==`, and belongs to that planner alone.
template <class Problem>
std::shared_ptr<const Plan> cached_plan(Plan (*planner)(const Problem&, const Target&), const Problem& problem,
                                        Backend& backend, const Target& target) {
    const auto matches = [&](const std::any& other) {
        const auto* same_kind = std::any_cast<Problem>(&other);
        return same_kind != nullptr && *same_kind == problem;
    };
    return PlanCache::of(backend).find(problem, matches, target, [&] { return planner(problem, target); });
}

template <class Problem>
std::vector<Tensor> plan_and_run(Plan (*planner)(const Problem&, const Target&), const Problem& problem,
                                 const std::vector<Tensor>& inputs) {
    Backend& backend = inputs.front().backend();
    return run(*cached_plan(planner, problem, backend, target_of(backend)), inputs);
}

}  // namespace tilefuse::ops
