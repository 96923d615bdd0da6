#include "tilefuse/timing/profile.h"

namespace tilefuse::timing {

std::string_view name_of(Thread thread) {
    constexpr std::array<std::string_view, kThreadCount> kNames{"BRISC", "NCRISC", "unpack", "math", "pack"};
    return kNames.at(static_cast<std::size_t>(thread));
}

std::string_view name_of(Resource resource) {
    constexpr std::array kNames{"RISC-V issue", "unpacker", "matrix unit", "SFPU",
                                "packer",       "DRAM",     "NoC link",    "latency"};
    return kNames.at(static_cast<std::size_t>(resource));
}

std::string_view name_of(StallCause cause) {
    constexpr std::array kNames{"pages",   "room",      "a semaphore", "reads",    "writes",
                                "the NoC", "free DEST", "math",        "operands", "the SFPU"};
    return kNames.at(static_cast<std::size_t>(cause));
}

Work& Work::operator+=(const Work& other) {
    dram_read_bytes += other.dram_read_bytes;
    dram_write_bytes += other.dram_write_bytes;
    transfers += other.transfers;
    matrix_cycles += other.matrix_cycles;
    sfpu_cycles += other.sfpu_cycles;
    return *this;
}

}  // namespace tilefuse::timing
