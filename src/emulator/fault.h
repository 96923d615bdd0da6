// How any part of the emulator stops the kernel that is running.
#pragma once

#include <string>

namespace tilefuse::emulator {

/// Thrown while a processor runs. The core adds the place and makes it the launch's finding.
struct Fault {
    std::string kind;
    std::string message;
    std::string fix = {};
};

}  // namespace tilefuse::emulator
