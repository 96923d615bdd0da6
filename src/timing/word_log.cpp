#include "timing/word_log.h"

#include <algorithm>
#include <tuple>

namespace tilefuse::timing {
namespace {

constexpr std::uint32_t kWordBytes = 4;
/// A longer write is data, which kernels take only after some other wait.
constexpr std::uint32_t kLongestFlagBytes = 64;
/// Counters have 16-bit names. Only a kernel that polls bulk data comes near this; its further words cause no wait.
constexpr std::size_t kMostWatchedWords = 32'768;

std::uint8_t bit_of(Thread thread) { return static_cast<std::uint8_t>(1U << static_cast<unsigned>(thread)); }

std::optional<std::size_t> index_in(const std::vector<std::uint32_t>& words, std::uint32_t address) {
    const auto word = std::ranges::lower_bound(words, address);
    return word != words.end() && *word == address ? std::optional<std::size_t>(word - words.begin()) : std::nullopt;
}

}  // namespace

void WordLog::landed(std::uint32_t address, std::uint32_t bytes, std::uint32_t first_word) {
    writes_.push_back({address, bytes, first_word});
    for (std::uint32_t offset = 0; bytes <= kLongestFlagBytes && offset < bytes; offset += kWordBytes) {
        recent_[slot_of(address + offset)] = {.address = address + offset, .is_logged = true};
    }
}

void WordLog::stored(Thread thread, ThreadRecorder::Mark mark, std::uint32_t address, std::uint32_t value) {
    recent_[slot_of(address)] = {address, value, mark, thread, bit_of(thread)};
}

bool WordLog::has_news(Thread thread, std::uint32_t address) {
    Recent& recent = recent_[slot_of(address)];
    if (recent.address != address || (recent.told & bit_of(thread)) != 0) {
        return false;
    }
    recent.told |= bit_of(thread);
    if (!std::exchange(recent.is_logged, true)) {
        writes_.push_back({address, kWordBytes, recent.value});
        stores_.push_back(recent);
    }
    return true;
}

bool WordLog::was_last_stored_by(Thread thread, std::uint32_t address) const {
    const Recent& recent = recent_[slot_of(address)];
    return recent.address == address && recent.writer == thread;
}

void WordLog::resolve_waits(Recording& recording, std::uint32_t core) const {
    if (waits_.empty()) {
        return;
    }
    std::vector<std::uint32_t>& words = recording[core].watched_words;
    std::ranges::transform(waits_, std::back_inserter(words), &Wait::address);
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    words.resize(std::min(words.size(), kMostWatchedWords));

    // For each word, the positions in the log of the writes that covered it.
    std::vector<std::vector<std::size_t>> histories(words.size());
    for (std::size_t position = 0; position < writes_.size(); ++position) {
        const Write& write = writes_[position];
        for (auto word = std::ranges::lower_bound(words, write.address);
             word != words.end() && *word - write.address < write.bytes; ++word) {
            histories[word - words.begin()].push_back(position);
        }
    }

    for (const Wait& wait : waits_) {
        const std::optional<std::size_t> word = index_in(words, wait.address);
        if (!word) {
            continue;
        }
        const std::vector<std::size_t>& history = histories[*word];
        auto needed =
            static_cast<std::uint32_t>(std::ranges::lower_bound(history, wait.writes_before) - history.begin());
        // The emulator may have let a rising count run past what the wait asked for.
        for (; wait.at_least && needed > 1; --needed) {
            const Write& earlier = writes_[history[needed - 2]];
            if (earlier.address != wait.address || earlier.first_word < *wait.at_least ||
                earlier.first_word >= writes_[history[needed - 1]].first_word) {
                break;
            }
        }
        Step& step = recording[wait.core].threads[static_cast<std::size_t>(wait.thread)].steps[wait.step];
        step.awaits = counter::word(*word);
        step.awaited_core = static_cast<std::uint8_t>(core);
        step.target = wait.at_least == 0 ? 0 : needed;
    }
}

void WordLog::insert_stores(CoreRecording& core) const {
    std::vector<Recent> stores = stores_;
    std::ranges::sort(stores, {}, [](const Recent& store) { return std::tuple(store.mark.step, store.mark.cycles); });
    for (std::size_t thread = 0; thread < kThreadCount && !stores.empty(); ++thread) {
        std::vector<Step>& steps = core.threads[thread].steps;
        std::vector<Step> merged;
        auto store = stores.begin();
        for (std::size_t index = 0; index < steps.size(); ++index) {
            std::uint64_t spent = 0;
            for (; store != stores.end() && store->mark.step <= index; ++store) {
                const std::optional<std::size_t> word = index_in(core.watched_words, store->address);
                if (word && store->writer == static_cast<Thread>(thread)) {
                    const std::uint64_t at = std::min(store->mark.cycles, steps[index].issue_cycles);
                    merged.push_back({.issue_cycles = at - spent, .raises = counter::word(*word)});
                    spent = at;
                }
            }
            merged.push_back(steps[index]);
            merged.back().issue_cycles -= spent;
        }
        steps = std::move(merged);
    }
}

}  // namespace tilefuse::timing
