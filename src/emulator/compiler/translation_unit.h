// The text that the compiler gets for a kernel: what the launch defines, the firmware's headers, then the kernel.
#pragma once

#include <string>

#include "tilefuse/core/program.h"

namespace tilefuse::emulator {

/// The `#define`s for one of the program's kernels. Throws Fault for a define that is not one.
std::string launch_defines(const KernelDescriptor& kernel, const Program& program, const Board& board);

/// The whole unit. The compiler's `-include` cannot do, since the kernel must come between two headers.
std::string translation_unit(const KernelDescriptor& kernel, const std::string& defines,
                             const std::string& source_path);

}  // namespace tilefuse::emulator
