#include "ops/common/plan_cache.h"

#include <algorithm>

namespace tilefuse::ops {
namespace {

/// Well above the distinct programs of a network, and few enough to search one by one.
constexpr std::size_t kCapacity = 256;

}  // namespace

PlanCache& PlanCache::shared() {
    static PlanCache cache;
    return cache;
}

SharedPlan PlanCache::find(const std::any& problem, const std::function<bool(const std::any&)>& matches,
                           const Target& target, const std::function<Planned()>& plan) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.target == target && matches(entry.problem); });
    if (found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
    } else {
        entries_.push_front({problem, target, std::make_shared<const Planned>(plan())});
        if (entries_.size() > kCapacity) {
            entries_.pop_back();
        }
    }
    return entries_.front().plan;
}

}  // namespace tilefuse::ops
