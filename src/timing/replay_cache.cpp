#include "timing/replay_cache.h"

#include <xxhash.h>

#include <algorithm>
#include <span>

namespace tilefuse::timing {
namespace {

/// More than the programs of one layer.
constexpr std::size_t kKeptTimings = 32;

static_assert(sizeof(Step) == 32 && sizeof(Command) == 16, "their bytes are hashed, so they must have no padding");

}  // namespace

std::shared_future<Timing> ReplayCache::timing_of(const Board& board, const std::shared_ptr<const Recording>& recording,
                                                  std::size_t timeline_limit) {
    std::vector<XXH128_hash_t> parts;
    const auto add = [&](const auto& items) {
        parts.push_back(XXH3_128bits(items.data(), std::span(items).size_bytes()));
    };
    add(board.name);
    for (const CoreRecording& core : *recording) {
        add(core.watched_words);
        for (const ThreadRecording& thread : core.threads) {
            add(thread.steps);
            add(thread.commands);
        }
    }
    const XXH128_hash_t whole = XXH3_128bits_withSeed(parts.data(), std::span(parts).size_bytes(), timeline_limit);
    const Digest digest{whole.low64, whole.high64};

    if (const auto known = std::ranges::find(recent_, digest, &decltype(recent_)::value_type::first);
        known != recent_.end()) {
        return known->second;
    }
    if (recent_.size() == kKeptTimings) {
        recent_.pop_front();
    }
    auto make = [board, own = recording, timeline_limit]() mutable {
        return replay(board, *std::exchange(own, nullptr), timeline_limit);
    };
    return recent_.emplace_back(digest, std::async(std::launch::deferred, std::move(make))).second;
}

}  // namespace tilefuse::timing
