// The standard headers that every kernel gets, compiled once: they take longer to parse than most kernels do.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>

#include "emulator/compiler/toolchain.h"

namespace tilefuse::emulator {

/// Safe to use from several threads and processes.
class PrecompiledLibrary {
public:
    /// The file to `-include` before a kernel, beside which the compiler finds its precompiled form. That is built if
    /// it is missing or damaged. Throws InvalidInput.
    std::string header(const Toolchain& toolchain, const std::filesystem::path& folder);

private:
    std::mutex mutex_;
};

}  // namespace tilefuse::emulator
