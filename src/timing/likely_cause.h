// Says why a program takes as long as it does.
#pragma once

#include <span>

#include "timing/actor.h"

namespace tilefuse::timing {

/// `profile` has its cycles, cores and limit already.
LikelyCause likely_cause(const emulator::LaunchInfo& launch, std::span<const Actor> actors,
                         const ProgramProfile& profile);

}  // namespace tilefuse::timing
