#include "tilefuse/timing/profiler.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "timing/core_recorder.h"
#include "timing/replay.h"
#include "timing/summary.h"

namespace tilefuse::timing {

struct Profiler::State {
    bool wants_timeline = false;
    std::size_t spans_left = 0;
    std::vector<CoreRecorder> cores;
    std::mutex profiles_mutex;
    std::vector<ProgramProfile> profiles;
};

Profiler::Profiler(std::size_t timeline_spans) : state_(std::make_unique<State>(timeline_spans > 0, timeline_spans)) {}

Profiler::~Profiler() = default;

std::vector<ProgramProfile> Profiler::take() {
    const std::scoped_lock lock(state_->profiles_mutex);
    return std::exchange(state_->profiles, {});
}

void Profiler::launch_started(const emulator::LaunchInfo& launch) {
    state_->cores.clear();
    state_->cores.reserve(launch.board.core_count());
    for (std::uint32_t core = 0; core < launch.board.core_count(); ++core) {
        state_->cores.emplace_back(launch, core);
    }
}

void Profiler::observe(std::uint32_t core, const emulator::Event& event) {
    state_->cores[core].observe(event, state_->cores);
}

void Profiler::launch_ended(const emulator::LaunchInfo& launch, emulator::LaunchOutcome& outcome) {
    std::vector<CoreRecorder> cores = std::exchange(state_->cores, {});
    if (outcome.interrupted || !std::ranges::all_of(cores, &CoreRecorder::has_ended)) {
        return;
    }
    const Recording recording = CoreRecorder::finish(cores);
    std::size_t threads = 0;
    for (const CoreRecording& core : recording) {
        threads += std::ranges::count_if(core.threads, [](const auto& thread) { return !thread.steps.empty(); });
    }
    const Timing timing = replay(launch.board, recording, state_->spans_left / std::max<std::size_t>(threads, 1));
    ProgramProfile profile = summarise(launch, recording, timing);
    if (state_->wants_timeline) {
        add_timeline(profile, launch, recording, timing);
        state_->spans_left -= std::min(state_->spans_left, profile.spans.size());
    }
    const std::scoped_lock lock(state_->profiles_mutex);
    state_->profiles.push_back(std::move(profile));
}

}  // namespace tilefuse::timing
