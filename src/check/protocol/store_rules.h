// A store and a NoC command go different ways, and the command can arrive first: BabyRISCV/MemoryOrdering.md.
#pragma once

#include <array>
#include <cstdint>

#include "check/finding_log.h"

namespace tilefuse::check {

/// For one core. Needs nothing from the others, so it runs as the events happen.
class StoreRules {
public:
    StoreRules(std::uint32_t core, FindingLog& log) : core_(static_cast<std::uint16_t>(core)), log_(log) {}

    void observe(const emulator::Event& event);

private:
    struct Store {
        std::uint32_t address = 0;
        std::uint32_t pc = 0;
        bool is_queued = false;
        bool is_unsettled = false;
    };

    /// As deep as the processor's queue of stores. The newest comes first.
    using Stores = std::array<Store, 4>;

    static void load(Stores& stores, std::uint32_t address);
    void send(const Stores& stores, const Transfer& transfer);

    std::uint16_t core_;
    FindingLog& log_;
    std::array<Stores, 2> stores_{};  // by processor
};

}  // namespace tilefuse::check
