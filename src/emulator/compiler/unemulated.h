// Tells a kernel that asks for what the emulator lacks from one that is wrong.
#pragma once

#include <optional>
#include <string>

namespace tilefuse::emulator {

/// The header or name of upstream's API that the compiler's first error is about, if our headers do not have it.
/// Without upstream's tree, only the names that its low-level layers spell in their own way are known.
std::optional<std::string> unemulated_name(const std::string& compiler_output, const std::string& upstream_root);

}  // namespace tilefuse::emulator
