// Words of L1 through which kernels signal each other: declared semaphores, and any other word that is waited for.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "check/finding_log.h"
#include "check/memory/regions.h"
#include "check/order/ordering.h"

namespace tilefuse::check {

/// A wait learns only of the updates without which it could not have passed, whichever ones happened to have landed.
class Semaphores {
public:
    /// An update and what its maker knew.
    struct Signal {
        Access access;
        Clock clock;
    };

    Semaphores(const LaunchInfo& launch, const Regions& regions, Ordering& ordering, FindingLog& log);

    bool is_tracked(Place place) const { return find(place) != nullptr; }
    /// Whether a kernel waits for that word or increments it, or the program declares it.
    bool is_semaphore(Place place) const;
    /// The value that the word was last set to, if nothing was added since.
    std::optional<std::uint32_t> value_set(Place place) const;

    /// Starts to follow a word that holds `value`. `signal` says who stored it, if anyone did.
    void track(Place place, std::uint32_t value, std::optional<Signal> signal = {});
    /// Bulk data has replaced the words in a range.
    void forget(Place place, std::uint32_t bytes);

    void set(Place place, std::uint32_t value, Signal signal);
    void add(Place place, std::uint32_t addend, std::uint32_t sum, Signal signal);
    /// Notes that a thread moves data to or from another core's L1, or with kNoCore that it writes DRAM.
    void note_data(ThreadId thread, std::uint8_t core) { data_peers_[thread].set(core); }

    // The word is tracked.
    void pass_wait(Site site, const emulator::SemaphorePassed& wait);
    /// A load that polls. What the kernel tests is not known, so it learns of all that made the value.
    void pass_poll(Site site, std::uint32_t address, std::uint32_t value);

    /// Who has updated the word, last first.
    std::vector<Site> updaters(Place place) const;
    /// The update that took the word away from `value`, if it ever held it.
    std::optional<Site> passed_by(Place place, std::uint32_t value) const;
    /// Over all cores: whether any kernel has waited for the word at that address to equal a value, or else to reach
    /// one.
    bool is_awaited(std::uint32_t address, bool exactly) const;

private:
    struct Set {
        std::uint32_t value;
        std::optional<Signal> signal;  // none for the initial value
    };
    struct Increment {
        std::uint32_t sender_total;
        std::uint32_t sum;  // of the word, once it had landed
        Signal signal;
    };
    struct Wait {
        Moment moment;
        std::uint32_t wanted = 0;
        bool exactly = false;
        std::vector<Access> relied_on;  // increments, while more than one thread may send them
    };
    struct Word {
        std::vector<Set> sets;
        std::map<ThreadId, std::vector<Increment>> increments;  // since the last set
        std::uint32_t added = 0;
        bool counts_down = false;
        bool is_semaphore = false;
        bool awaited_exactly = false;
        bool awaited_at_least = false;
        /// By unit of the word's core: the oldest set that it might still see, and its last wait.
        std::array<std::size_t, kMemoryUnits> oldest_set{};
        std::array<std::optional<Wait>, kMemoryUnits> last_wait;
    };

    const Word* find(Place place) const;
    void check_overshoot(Place place, const Word& word, std::uint32_t value, const Signal& signal);
    void check_ambiguity(Place place, const Word& word, const Signal& signal);
    void learn(Site site, const Signal& signal);
    void learn_of_set(Site site, Word& word, std::uint32_t wanted, bool exactly);
    std::vector<Access> learn_of_increments(Site site, const Word& word, std::uint32_t surplus);

    const Regions& regions_;
    Ordering& ordering_;
    FindingLog& log_;
    std::vector<std::map<std::uint32_t, Word>> words_;  // by core and address
    std::vector<std::bitset<Access::kNoCore + 1>> data_peers_;
};

}  // namespace tilefuse::check
