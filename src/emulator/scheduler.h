// Runs one launch to its end, in rounds whose order does not depend on the host's threads.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <thread>
#include <vector>

#include "emulator/core.h"
#include "emulator/workers.h"

namespace tilefuse::emulator {

class Scheduler {
public:
    Scheduler(Hardware& hardware, std::deque<Core>& cores, Workers& workers, const LaunchSetup& launch);

    /// Passes on what `Options::poll` or an observer throws.
    LaunchOutcome run();

private:
    void run_cores();
    void exchange();
    void land_dram_writes(std::size_t bank);
    void print_lines();
    /// What a kernel printed last is most wanted when it never ends.
    void print_open_lines();
    void poll();

    std::optional<Finding> first_fault() const;
    std::optional<Finding> watch_for_runaway();
    LaunchOutcome final_outcome() const;

    Hardware& hardware_;
    std::deque<Core>& cores_;
    Workers& workers_;
    const LaunchSetup& launch_;

    std::size_t printed_bytes_ = 0;
    std::uint64_t round_ = 0;
    std::vector<Core*> running_;  // in this round, by index
    std::uint64_t progress_ = 0;
    std::uint64_t work_ = 0;
    std::uint64_t first_quantum_ = 0;  // of the first running core
    std::uint64_t idle_work_ = 0;      // that it was given since any kernel made progress
    std::thread::id launching_thread_ = std::this_thread::get_id();
    std::chrono::steady_clock::time_point next_poll_;
};

}  // namespace tilefuse::emulator
