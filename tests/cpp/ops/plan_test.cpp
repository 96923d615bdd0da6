// Plans, their cache and dry runs, through the linear.
#include <gmock/gmock.h>

#include "ops/common/plan_cache.h"
#include "tilefuse/core/error.h"
#include "tilefuse/emulator/emulator.h"
#include "tilefuse/ops/dry_run.h"
#include "tilefuse/ops/linear.h"

namespace tilefuse::ops {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct CountedProblem {
    int size = 0;
    int* plannings = nullptr;
    bool operator==(const CountedProblem&) const = default;
};

Planned plan_counted(const CountedProblem& problem, const Target& /*target*/) {
    ++*problem.plannings;
    return Plan{};
}

TEST(PlanCache, PlansOnceForEachProblemAndTarget) {
    int plannings = 0;
    for (int round = 0; round < 2; ++round) {
        cached_plan(plan_counted, {1, &plannings}, {});
        cached_plan(plan_counted, {2, &plannings}, {});
        cached_plan(plan_counted, {2, &plannings}, {.l1_bytes = 1024});
    }
    EXPECT_EQ(plannings, 3);
}

TEST(Plan, RefusesTensorsThatItWasNotMadeFor) {
    const auto backend = emulator::Emulator::create();
    const Plan plan{.program = {.name = "copy"}, .inputs = {{{32, 32}}}};
    const std::vector wide{backend->allocate({{32, 64}})};
    EXPECT_THAT([&] { run(plan, wide); }, ThrowsMessage<InvalidInput>(HasSubstr("copy: input 0 must be")));

    const std::vector freed{backend->allocate({{32, 32}})};
    freed.front().buffer()->deallocate();
    EXPECT_THAT([&] { run(plan, freed); }, ThrowsMessage<InvalidInput>(HasSubstr("has been deallocated")));
}

TEST(DryRun, KeepsProgramsAndTracksL1WithoutTouchingTheBackend) {
    const auto backend = emulator::Emulator::create();
    const std::vector<float> values(std::size_t{64} * 64, 1.0F);
    const PreparedWeight weight(*backend, {values, 64, 64});
    const auto dry_run = std::make_shared<DryRun>(*backend);
    {
        const Tensor result = linear(linear(dry_run->allocate({{100, 64}}), weight, {.memory = kL1}), weight);
        EXPECT_EQ(result.shape(), (Shape{100, 64}));
        EXPECT_LT(dry_run->l1_limit(), backend->l1_limit());
    }
    EXPECT_EQ(dry_run->l1_limit(), backend->l1_limit());
    ASSERT_EQ(dry_run->programs().size(), 2);
    EXPECT_EQ(dry_run->programs().back().name, "linear");
}

}  // namespace
}  // namespace tilefuse::ops
