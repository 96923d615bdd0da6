// Runs a program, with no shell.
#pragma once

#include <string>
#include <vector>

namespace tilefuse::emulator {

struct ProcessResult {
    bool succeeded = false;
    bool signalled = false;  ///< it was killed, as by Ctrl-C, and so says nothing about its input
    std::string output;      ///< standard output and standard error together
};

ProcessResult run_process(const std::vector<std::string>& command);

}  // namespace tilefuse::emulator
