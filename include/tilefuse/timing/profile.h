// What the timing model says of a launch. Every time in here is modelled, not measured.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilefuse/core/error.h"
#include "tilefuse/core/grid.h"

namespace tilefuse::timing {

/// A core's five RISC-V processors. A compute kernel runs on the last three.
enum class Thread : std::uint8_t { Brisc, Ncrisc, Unpack, Math, Pack };
inline constexpr std::uint32_t kThreadCount = 5;

/// What a program can run out of.
enum class Resource : std::uint8_t {
    Issue,  ///< a RISC-V's own instructions, chiefly those that start transfers
    Unpacker,
    Matrix,
    Sfpu,
    Packer,
    Dram,
    NocLink,
    Latency,  ///< nothing is busy even half of the time: the program mostly waits for round trips
};
/// The first so many belong to a core.
inline constexpr std::uint32_t kCoreResourceCount = 5;

enum class StallCause : std::uint8_t {
    BufferPages,
    BufferRoom,
    Semaphore,  ///< or any other word that a kernel polls
    Reads,
    Writes,
    NocQueue,  ///< the interface has no room for another command
    DestFree,  ///< math waits for the packer
    DestFull,  ///< the packer waits for math
    Operands,  ///< unpack and math wait for each other
    SfpuBusy,  ///< with the other thread's work
};

/// Whether such a wait is for another thread, and not for the thread's own transfers.
constexpr bool waits_for_thread(StallCause cause) {
    return cause != StallCause::Reads && cause != StallCause::Writes && cause != StallCause::NocQueue;
}

std::string_view name_of(Thread thread);
std::string_view name_of(Resource resource);
std::string_view name_of(StallCause cause);

/// Work that no schedule can avoid, summed over the chip.
struct Work {
    std::uint64_t dram_read_bytes = 0;
    std::uint64_t dram_write_bytes = 0;
    std::uint64_t transfers = 0;      ///< NoC commands
    std::uint64_t matrix_cycles = 0;  ///< at the unit's peak: see chip::kProductPhaseCycles
    std::uint64_t sfpu_cycles = 0;    ///< see chip::sfpu_tile_cycles

    Work& operator+=(const Work& other);
};

/// The cycles that each resource would need for some Work if the whole board shared it evenly.
struct Roofline {
    double dram_cycles = 0;
    double issue_cycles = 0;
    double matrix_cycles = 0;
    double sfpu_cycles = 0;

    double cycles() const;
    Resource bound() const;
};

struct Stall {
    Location location;  ///< its processor is a Thread's name
    StallCause cause = StallCause::BufferPages;
    double cycles = 0;  ///< mean over the cores that run the kernel
};

/// Why a program takes as long as it does, judged from the thread that sets its pace: the one that spends the most time
/// on other things than waiting for other threads.
struct LikelyCause {
    std::string kind;  ///< short and stable, such as "small-transfers"; empty for a program with no kernel
    std::string message;
    std::string advice;
    Location location;         ///< that thread, and the line that costs it most
    std::uint64_t cycles = 0;  ///< that the thread does not spend waiting for others
};

/// From the first start of one Thread on any core to its last end.
struct ThreadExtent {
    bool ran = false;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

/// A profiler zone, over all the threads that entered it.
struct ZoneTime {
    std::string name;
    std::uint64_t count = 0;
    std::uint64_t total_cycles = 0;
    std::uint64_t longest_cycles = 0;
};

struct CoreProfile {
    CoreCoord core;
    CoreCoord position;        ///< physical, as NoC 0 counts
    std::uint64_t cycles = 0;  ///< until its last kernel ended
    /// By Resource. For Issue, the busiest of its processors.
    std::array<std::uint64_t, kCoreResourceCount> busy_cycles{};
};

/// A link between two routers, at physical positions.
struct LinkProfile {
    std::uint32_t noc = 0;
    CoreCoord from;
    CoreCoord to;
    std::uint64_t busy_cycles = 0;
};

/// A stretch of one thread's time.
struct Span {
    enum class Kind : std::uint8_t { Kernel, Zone, Work, Stall };
    std::uint64_t start = 0;
    std::uint64_t cycles = 0;
    std::uint32_t label = 0;  ///< index into ProgramProfile::labels
    std::uint8_t core = 0;    ///< Board::index_of
    Thread thread = Thread::Brisc;
    Kind kind = Kind::Kernel;
};

struct ProgramProfile {
    std::string name;
    std::uint64_t cycles = 0;         ///< from the first kernel's start to the last one's end
    std::uint64_t launch_cycles = 0;  ///< the gap before it, when programs run back to back

    Work work;
    std::uint64_t noc_bytes = 0;  ///< of all transfers; a multicast counts once
    Roofline roofline;
    double matrix_utilisation = 0;  ///< `work.matrix_cycles` over the time of the cores that compute

    /// SFPU functions whose cost was neither measured nor counted, and is taken to be that of a typical one.
    std::vector<std::string> guessed_routines;

    Resource limit = Resource::Latency;
    double limit_utilisation = 0;  ///< of the busiest single bank, link, unit or processor

    LikelyCause cause;
    std::array<ThreadExtent, kThreadCount> threads{};

    std::vector<Stall> stalls;  ///< longest first
    std::vector<ZoneTime> zones;
    std::vector<CoreProfile> cores;               ///< those that ran a kernel
    std::vector<LinkProfile> links;               ///< those that carried something
    std::vector<std::uint64_t> dram_busy_cycles;  ///< by bank

    std::vector<Span> spans;  ///< only if a timeline was asked for
    std::vector<std::string> labels;
};

}  // namespace tilefuse::timing
