// The event queue and the NoC, without kernels.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>

#include "timing/noc.h"

namespace tilefuse::timing {
namespace {

TEST(EventQueue, GivesWakeupsInTheOrderOfTheirTimes) {
    std::minstd_rand random(1);
    EventQueue events;
    std::vector<Cycle> due;
    const auto schedule = [&] {
        due.push_back(events.now() + random() % (random() % 4 == 0 ? 100'000 : 40));
        events.schedule(due.back(), {Wakeup::Kind::Thread, static_cast<std::uint32_t>(due.size() - 1)});
    };
    schedule();
    std::size_t taken = 0;
    for (Cycle last = 0; const std::optional<Wakeup> wakeup = events.next(); last = events.now(), ++taken) {
        ASSERT_EQ(events.now(), due[wakeup->index]);
        ASSERT_GE(events.now(), last);
        for (int child = 0; child < 2 && due.size() < 20'000; ++child) {
            schedule();
        }
    }
    EXPECT_EQ(taken, due.size());
}

TEST(Torus, EveryRouteEndsAtItsTargetAndARoundTripIsWholeRings) {
    for (std::uint32_t from = 0; from < kRouterCount; from += 7) {
        for (std::uint32_t to = noc_of(from) * kRoutersPerNoc; to < (noc_of(from) + 1) * kRoutersPerNoc; ++to) {
            std::uint32_t router = from;
            for (Route route = route_between(from, to); route.hops() > 0; route.take_hop()) {
                router = far_end(link_of(router, route.next_port()));
            }
            ASSERT_EQ(router, to);
            const std::uint32_t rings = (position_of(from).x == position_of(to).x ? 0 : chip::kTorus.x) +
                                        (position_of(from).y == position_of(to).y ? 0 : chip::kTorus.y);
            ASSERT_EQ(route_between(from, to).hops() + route_between(to, from).hops(), rings);
        }
    }
}

class Network : public testing::Test, protected NocClient {
protected:
    const Command& issue(std::uint32_t core, const Command& command) {
        noc_.issue(core, core, commands_.emplace_back(command));
        return commands_.back();
    }

    /// Returns when the last command completed.
    Cycle run() {
        while (const std::optional<Wakeup> wakeup = events_.next()) {
            noc_.wake(*wakeup);
        }
        EXPECT_EQ(completions_.size(), commands_.size());
        return std::ranges::max_element(completions_, {}, [](const auto& entry) { return entry.second; })->second;
    }

    Cycle completion(const Command& command) const { return completions_.at(&command); }
    Cycle landing(const Command& command) const { return landings_.at(&command); }

    void sent(std::uint32_t /*thread*/, const Command& /*command*/, Cycle /*when*/) override {}
    void landed(std::uint32_t /*core*/, const Command& command, Cycle when) override { landings_[&command] = when; }
    void completed(std::uint32_t /*thread*/, const Command& command, Cycle when) override {
        EXPECT_TRUE(completions_.emplace(&command, when).second);
    }

private:
    EventQueue events_;
    Noc noc_{default_board(), events_, *this};
    std::deque<Command> commands_;
    std::map<const Command*, Cycle> completions_;
    std::map<const Command*, Cycle> landings_;
};

TEST_F(Network, RandomTrafficOfEveryKindAllCompletes) {
    std::minstd_rand random(2);
    const std::uint32_t cores = default_board().core_count();
    for (int count = 0; count < 20'000; ++count) {
        Command command{.bytes = static_cast<std::uint32_t>(1 + random() % (count % 50 == 0 ? 40'000 : 3000))};
        command.noc = random() % 2;
        command.channel = random() % 4;
        command.in_dram = random() % 3 == 0;
        command.multicast = !command.in_dram && random() % 40 == 0;
        command.linked = command.multicast && random() % 2 == 0;
        command.is_read = !command.multicast && random() % 2 == 0;
        command.peer = random() % (command.in_dram ? default_board().dram_banks : cores);
        command.last_peer = cores - 1;
        issue(random() % cores, command);
    }
    EXPECT_GT(run(), 0U);
}

TEST_F(Network, AFlagLandsAfterTheDataThatWentBeforeItThroughACrowd) {
    std::vector<std::pair<const Command*, const Command*>> pairs;
    for (std::uint32_t core = 1; core < default_board().core_count(); ++core) {
        const Command& data = issue(core, {.bytes = 9000});
        pairs.emplace_back(&data, &issue(core, {.bytes = 4}));
    }
    // All the data goes through one core's link.
    EXPECT_GE(run(), pairs.size() * 9000 / chip::kFlitBytes);
    for (const auto& [data, flag] : pairs) {
        EXPECT_GT(landing(*flag), landing(*data));
    }
}

TEST_F(Network, FlowsShareALinkOnlyIfBothUseIt) {
    constexpr std::uint32_t kBytes = 1 << 20;
    constexpr double kAlone = double{kBytes} / chip::kFlitBytes;
    const std::uint32_t row = default_board().grid.x;
    const Command& first = issue(0, {.bytes = kBytes, .peer = 2});
    const Command& overlapping = issue(1, {.bytes = kBytes, .peer = 3});
    const Command& other_noc = issue(3, {.bytes = kBytes, .peer = 0, .noc = 1});
    const Command& other_row = issue(row, {.bytes = kBytes, .peer = static_cast<std::uint8_t>(row + 2)});
    run();
    EXPECT_NEAR(completion(first) / kAlone, 2, 0.1);
    EXPECT_NEAR(completion(overlapping) / kAlone, 2, 0.1);
    EXPECT_NEAR(completion(other_noc) / kAlone, 1, 0.05);
    EXPECT_NEAR(completion(other_row) / kAlone, 1, 0.05);
}

}  // namespace
}  // namespace tilefuse::timing
