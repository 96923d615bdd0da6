// The owner of all plans. A planner is a pure function of its problem and target, so they serve every backend.
//
// Free L1 changes from one eager call to the next, and another plan is another program, which ttnn refuses while it
// captures a trace. So the cache also knows which plans each backend has launched, and gives those while they fit.
#pragma once

#include <any>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

using SharedPlan = std::shared_ptr<const Planned>;

class PlanCache {
public:
    /// A problem of any kind.
    struct Key {
        template <class Problem>
        explicit Key(const Problem& own)
            : problem(own), matches([](const std::any& one, const std::any& other) {
                  const auto* same_kind = std::any_cast<Problem>(&other);
                  return same_kind != nullptr && *same_kind == std::any_cast<const Problem&>(one);
              }) {}

        bool operator==(const Key& other) const { return matches(problem, other.problem); }

        std::any problem;
        bool (*matches)(const std::any&, const std::any&);
    };
    using Planner = std::function<Planned(const Target&)>;

    static PlanCache& shared();

    /// What `planner` gives. A target with a launcher gets `launched` if there is one, and otherwise a plan that leaves
    /// room for a second call beside this one's outputs, if any does. That then counts as launched.
    SharedPlan find(const Key& key, const Target& target, const Planner& planner);
    /// The first plan that the target's launcher has been given for the problem and that fits now, or null.
    SharedPlan launched(const Key& key, const Target& target);

private:
    struct Entry {
        Key key;
        Target target;
        SharedPlan plan;
    };

    SharedPlan planned(const Key& key, const Target& target, const Planner& planner);

    std::mutex mutex_;
    std::list<Entry> entries_;                                                           // the most recently used first
    std::map<std::weak_ptr<const void>, std::list<Entry>, std::owner_less<>> launched_;  // by backend, the oldest first
};

/// `Problem` holds all that the planner reads (specs and options), has `==`, and belongs to that planner alone.
template <class Problem>
SharedPlan cached_plan(Planned (*planner)(const Problem&, const Target&), const Problem& problem,
                       const Target& target) {
    return PlanCache::shared().find(PlanCache::Key(problem), target,
                                    [&](const Target& budget) { return planner(problem, budget); });
}

/// For a call that launches on the backend at once.
inline Target eager_target(Backend& backend) {
    Target target = target_of(backend);
    target.launcher = &backend;
    return target;
}

template <class Problem>
std::vector<Tensor> plan_and_run(Planned (*planner)(const Problem&, const Target&), const Problem& problem,
                                 const std::vector<Tensor>& inputs) {
    return run(cached_plan(planner, problem, eager_target(inputs.front().backend()))->plan(), inputs);
}

}  // namespace tilefuse::ops
