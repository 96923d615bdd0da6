// The files that ship with the library: device kernels and the emulator's kernel headers.
#pragma once

#include <string>
#include <string_view>

namespace tilefuse {

/// The absolute path of a shipped file or folder, named as under `src/`: "ops/matmul/kernels/left.cpp".
std::string resource_path(std::string_view relative);

}  // namespace tilefuse
