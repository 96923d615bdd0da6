#include "tilefuse/timing/profiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

#include "timing/core_recorder.h"
#include "timing/replay_cache.h"
#include "timing/summary.h"

namespace tilefuse::timing {

namespace {

/// What a summary reads of a launch, for after it has ended.
struct KeptLaunch {
    explicit KeptLaunch(const emulator::LaunchInfo& launch)
        : board(launch.board),
          program(launch.program),
          info{board, program, {}, {}, launch.symbols, launch.kernel_on} {}

    Board board;
    Program program;
    emulator::LaunchInfo info;
};

std::size_t step_count(const std::vector<CoreRecorder>& cores) {
    std::size_t steps = 0;
    for (const CoreRecorder& core : cores) {
        steps += core.step_count();
    }
    return steps;
}

Finding too_long(std::size_t step_limit, const std::string& program) {
    return {.kind = std::string(Profiler::kTooLong),
            .message = fmt::format("the launch makes more than {} API calls, which is the most that can be profiled",
                                   step_limit),
            .fix =
                "profile a smaller problem, or split the work over several launches; a plain run shows whether it ends "
                "at all",
            .program = program};
}

}  // namespace

struct Profiler::State {
    struct Pending {
        std::future<ProgramProfile> profile;
        std::size_t steps;
    };

    /// Waits for the oldest profiles, until at most so many are under way, with at most so many steps.
    void settle(std::size_t launches, std::size_t steps) {
        while (pending.size() > launches || pending_steps > steps) {
            Pending oldest = std::move(pending.front());
            pending.pop_front();
            pending_steps -= oldest.steps;
            spans_left -= std::min(spans_left, profiles.emplace_back(oldest.profile.get()).spans.size());
        }
    }

    bool wants_timeline = false;
    std::size_t spans_left = 0;
    std::size_t step_limit = 0;
    /// Empty once the launch has gone past the limit.
    std::vector<CoreRecorder> cores;
    std::string program;
    bool is_cut_off = false;
    std::uint64_t rounds = 0;
    ReplayCache replays;
    std::mutex profiles_mutex;
    std::vector<ProgramProfile> profiles;
    std::deque<Pending> pending;
    std::size_t pending_steps = 0;
};

Profiler::Profiler(std::size_t timeline_spans, std::size_t step_limit)
    : state_(std::make_unique<State>(timeline_spans > 0, timeline_spans, step_limit)) {}

Profiler::~Profiler() = default;

std::vector<ProgramProfile> Profiler::take() {
    const std::scoped_lock lock(state_->profiles_mutex);
    state_->settle(0, 0);
    return std::exchange(state_->profiles, {});
}

void Profiler::launch_started(const emulator::LaunchInfo& launch) {
    state_->program = name_of(launch.program);
    state_->cores.clear();
    state_->is_cut_off = launch.program.least_calls > state_->step_limit;
    if (state_->is_cut_off) {
        return;
    }
    state_->cores.reserve(launch.board.core_count());
    for (std::uint32_t core = 0; core < launch.board.core_count(); ++core) {
        state_->cores.emplace_back(launch, core);
    }
}

void Profiler::observe(std::uint32_t core, const emulator::Event& event) {
    if (!state_->cores.empty()) {
        state_->cores[core].observe(event, state_->cores);
    }
}

void Profiler::round_ended() {
    constexpr std::uint64_t kRoundsBetweenCounts = 8;
    if (++state_->rounds % kRoundsBetweenCounts == 0 && step_count(state_->cores) > state_->step_limit) {
        // So many calls from a few cores may be an endless loop. That launch goes on, and the emulator soon names it.
        constexpr std::size_t kFewCores = 8;
        const std::size_t share = step_count(state_->cores) / kFewCores;
        state_->is_cut_off =
            std::ranges::all_of(state_->cores, [&](const CoreRecorder& core) { return core.step_count() < share; });
        state_->cores.clear();
    }
    if (state_->is_cut_off) {
        throw KernelFault(too_long(state_->step_limit, state_->program));
    }
}

void Profiler::launch_ended(const emulator::LaunchInfo& launch, emulator::LaunchOutcome& outcome) {
    std::vector<CoreRecorder> cores = std::exchange(state_->cores, {});
    if ((outcome.interrupted && !state_->is_cut_off) || !std::ranges::all_of(cores, &CoreRecorder::has_ended)) {
        return;
    }
    if (cores.empty() || step_count(cores) > state_->step_limit) {
        outcome.fault = outcome.fault.value_or(too_long(state_->step_limit, state_->program));
        return;
    }
    const std::size_t steps = step_count(cores);
    // A timeline's length depends on those before it.
    const bool overlaps = launch.host_threads > 1 && !state_->wants_timeline;
    const std::scoped_lock lock(state_->profiles_mutex);
    state_->settle(launch.host_threads, state_->step_limit - steps);
    const auto recording = std::make_shared<const Recording>(CoreRecorder::finish(cores));
    std::size_t threads = 0;
    for (const CoreRecording& core : *recording) {
        threads += std::ranges::count_if(core.threads, [](const auto& thread) { return !thread.steps.empty(); });
    }
    const std::size_t spans = state_->spans_left / std::max<std::size_t>(threads, 1);
    auto finish = [kept = std::make_unique<const KeptLaunch>(launch), own = recording,
                   wants_timeline = state_->wants_timeline,
                   timing = state_->replays.timing_of(launch.board, recording, spans)]() mutable {
        const auto replayed = std::move(own);
        ProgramProfile profile = summarise(kept->info, *replayed, timing.get());
        if (wants_timeline) {
            add_timeline(profile, kept->info, *replayed, timing.get());
        }
        return profile;
    };
    state_->pending.push_back(
        {std::async(overlaps ? std::launch::async : std::launch::deferred, std::move(finish)), steps});
    state_->pending_steps += steps;
    if (!overlaps) {
        state_->settle(0, 0);
    }
}

}  // namespace tilefuse::timing
