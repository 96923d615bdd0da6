// Says why a launch will never end.
#pragma once

#include <span>

#include "tilefuse/emulator/observer.h"

namespace tilefuse::emulator {

/// Lists each line at which kernels are stuck, once.
Finding deadlock_finding(const LaunchInfo& launch, std::span<const StuckKernel> stuck);

}  // namespace tilefuse::emulator
