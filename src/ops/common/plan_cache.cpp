#include "ops/common/plan_cache.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "tilefuse/core/error.h"

namespace tilefuse::ops {
namespace {

/// Well above the distinct programs of a network, and few enough to search one by one.
constexpr std::size_t kCapacity = 1024;
constexpr std::size_t kLaunchedCapacity = 1024;

std::uint32_t output_bytes(const Plan& plan, const Board& board) {
    std::uint32_t bytes = 0;
    for (const TensorSpec& spec : plan.outputs) {
        bytes += l1_bytes_of(spec, board);
    }
    return bytes;
}

bool fits_now(const Plan& plan, const Target& target) {
    const std::uint32_t buffers = buffer_bytes_of(plan);
    const bool fits_below_all = buffers + output_bytes(plan, target.board) <= target.l1_bytes;
    if (fits_below_all || buffers > target.l1_bytes) {
        return fits_below_all;
    }
    // The outputs may find a gap among the tensors, which only the backend's allocator knows.
    try {
        std::vector<Tensor> outputs;
        outputs.reserve(plan.outputs.size());
        for (const TensorSpec& spec : plan.outputs) {
            outputs.push_back(target.launcher->allocate(spec));
        }
        return buffers <= target_of(*target.launcher).l1_bytes;
    } catch (const InvalidInput&) {
        return false;
    }
}

}  // namespace

PlanCache& PlanCache::shared() {
    static PlanCache cache;
    return cache;
}

SharedPlan PlanCache::find(const Key& key, const Target& target, const Planner& planner) {
    if (SharedPlan earlier = launched(key, target)) {
        return earlier;
    }
    const std::scoped_lock lock(mutex_);
    SharedPlan plan = planned(key, target, planner);
    if (target.launcher == nullptr || !plan->fits()) {
        return plan;
    }
    const Target rest{target.board,
                      target.l1_bytes - std::min(target.l1_bytes, output_bytes(plan->plan(), target.board))};
    if (SharedPlan roomy = planned(key, rest, planner); roomy->fits()) {
        plan = std::move(roomy);
    }
    std::erase_if(launched_, [](const auto& each) { return each.first.expired(); });
    std::list<Entry>& history = launched_[target.launcher->identity()];
    history.push_back({key, rest, plan});
    if (history.size() > kLaunchedCapacity) {
        history.pop_front();
    }
    return plan;
}

SharedPlan PlanCache::launched(const Key& key, const Target& target) {
    if (target.launcher == nullptr) {
        return nullptr;
    }
    // A backend may be written in Python, and so is never called under the lock.
    std::vector<SharedPlan> plans;
    {
        const std::scoped_lock lock(mutex_);
        for (const Entry& entry : launched_[target.launcher->identity()]) {
            if (entry.key == key) {
                plans.push_back(entry.plan);
            }
        }
    }
    const auto found =
        std::ranges::find_if(plans, [&](const SharedPlan& each) { return fits_now(each->plan(), target); });
    return found == plans.end() ? nullptr : *found;
}

SharedPlan PlanCache::planned(const Key& key, const Target& target, const Planner& planner) {
    const auto found =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.target == target && entry.key == key; });
    if (found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
    } else {
        entries_.push_front({key, {target.board, target.l1_bytes}, std::make_shared<const Planned>(planner(target))});
        if (entries_.size() > kCapacity) {
            entries_.pop_back();
        }
    }
    return entries_.front().plan;
}

}  // namespace tilefuse::ops
