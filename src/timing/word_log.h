// Who wrote the words of one core's L1 that kernels wait on: semaphores, and flags that they poll by hand.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "timing/thread_recorder.h"

namespace tilefuse::timing {

/// Which words are waited on is known only when the launch has ended, so writes and waits are logged in the emulator's
/// order, and matched up then.
class WordLog {
public:
    struct Wait {
        std::uint32_t address = 0;
        std::optional<std::uint32_t> at_least;  ///< if the wait is known to be content with any value from this on
        std::size_t writes_before = 0;          ///< `size()` when it passed
        std::uint32_t core = 0;                 ///< of the step that waits
        Thread thread = Thread::Brisc;
        std::size_t step = 0;
    };

    void landed(std::uint32_t address, std::uint32_t bytes, std::uint32_t first_word);
    void stored(Thread thread, ThreadRecorder::Mark mark, std::uint32_t address, std::uint32_t value);

    /// Whether someone else has written the word since the thread last asked. Only recent small writes are known.
    bool has_news(Thread thread, std::uint32_t address);
    bool was_last_stored_by(Thread thread, std::uint32_t address) const;

    std::size_t size() const { return writes_.size(); }
    void add(const Wait& wait) { waits_.push_back(wait); }

    /// Fills in the waiting steps, which may be any core's, and the `watched_words` of this log's core.
    void resolve_waits(Recording& recording, std::uint32_t core) const;
    /// Gives each store that someone waited for a step. That moves steps, so all cores' waits are resolved first.
    void insert_stores(CoreRecording& core) const;

private:
    struct Write {
        std::uint32_t address = 0;
        std::uint32_t bytes = 0;
        std::uint32_t first_word = 0;
    };

    struct Recent {
        std::uint32_t address = 0;
        std::uint32_t value = 0;
        ThreadRecorder::Mark mark;
        std::optional<Thread> writer;  ///< none for the NoC
        std::uint8_t told = 0;         ///< a bit for each thread that has had the news
        bool is_logged = false;
    };

    static constexpr std::size_t kRecentWords = 128;
    static std::size_t slot_of(std::uint32_t address) { return (address / 4 + address / 512) % kRecentWords; }

    std::array<Recent, kRecentWords> recent_{};
    std::vector<Write> writes_;
    std::vector<Recent> stores_;
    std::vector<Wait> waits_;
};

}  // namespace tilefuse::timing
