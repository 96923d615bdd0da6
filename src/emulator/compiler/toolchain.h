// The RISC-V compiler that builds kernels.
#pragma once

#include <string>
#include <vector>

namespace tilefuse::emulator {

struct Toolchain {
    /// TILEFUSE_KERNEL_CXX, or else Debian's cross compiler. Throws InvalidInput, with the command that installs it,
    /// if it is missing.
    static Toolchain find();

    /// The compiler and the flags that every kernel gets.
    std::vector<std::string> command;
    /// Flags for the link, which follow the source file.
    std::vector<std::string> link_flags;
    /// Changes when the compiler does.
    std::string identity;
};

}  // namespace tilefuse::emulator
