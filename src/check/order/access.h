// One read or write of a range of memory.
#pragma once

#include <cstdint>

#include "check/site.h"

namespace tilefuse::check {

enum class AccessKind : std::uint8_t {
    Load,
    Unpack,
    Store,
    Pack,
    // The two ends of a transfer. They last from its issue until something says that they are over.
    ReadSource,
    WriteSource,
    ReadTarget,
    WriteTarget,
    AtomicTarget,
};

struct Access {
    static constexpr std::uint8_t kNoCore = 0xFF;
    static constexpr std::uint8_t kManyCores = 0xFE;

    std::uint32_t time = 0;  ///< of its thread
    std::uint32_t pc = 0;
    ThreadId thread = 0;
    AccessKind kind = AccessKind::Load;
    // Of a transfer:
    std::uint8_t receiver = kNoCore;  ///< the core that a write or atomic goes to
    std::uint8_t noc = 0;
    std::uint8_t channel = 0;
    std::uint8_t transaction_id = 0;
    bool posted = false;

    Site site() const { return Site::of(thread, pc); }
    bool is_transfer() const { return kind >= AccessKind::ReadSource; }
    bool is_read() const {
        return kind <= AccessKind::Unpack || kind == AccessKind::ReadSource || kind == AccessKind::WriteSource;
    }
    /// Reads can overlap other reads, and atomics other atomics.
    bool is_shared() const { return is_read() || kind == AccessKind::AtomicTarget; }

    /// Whether this one can only be over when an earlier one of the same thread is.
    bool ends_after(const Access& earlier) const {
        return thread == earlier.thread && kind == earlier.kind && receiver == earlier.receiver && noc == earlier.noc &&
               channel == earlier.channel && transaction_id == earlier.transaction_id && posted == earlier.posted;
    }
    bool operator==(const Access&) const = default;
};

/// "a NoC read fills", to be followed by the memory.
inline const char* phrase_for(AccessKind kind) {
    constexpr std::array kPhrases{"a load reads",      "the unpacker reads", "a store writes",
                                  "the packer writes", "a NoC read fetches", "a NoC write sends",
                                  "a NoC read fills",  "a NoC write fills",  "an increment changes"};
    return kPhrases.at(static_cast<std::size_t>(kind));
}

}  // namespace tilefuse::check
