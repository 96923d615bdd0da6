#pragma once

#include <vector>

#include "emulator/arithmetic/arithmetic.h"

namespace tilefuse::arithmetic::simd {

/// The SIMD targets that this host can run, fastest first. The last is the portable one.
std::vector<const Target*> supported_targets();

}  // namespace tilefuse::arithmetic::simd
