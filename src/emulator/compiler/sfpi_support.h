// What a compute kernel needs on top if it programs the SFPU itself.
#pragma once

#include <string>
#include <vector>

namespace tilefuse::emulator {

/// Whether a compiler's errors name, or quote, anything that only those headers have.
bool mentions_sfpi(const std::string& diagnostics);

/// Whether a kernel that was given those flags also needs the routines that upstream's compute API brings with it.
/// `included` lists the files that the compiler read.
bool needs_upstream_routines(const std::string& diagnostics, const std::string& included);

/// They bring in our SFPI before the kernel's first line, and make upstream's SFPU routines available to it.
std::vector<std::string> sfpi_flags(const std::string& upstream_root);

}  // namespace tilefuse::emulator
