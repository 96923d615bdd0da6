// From a replay's times to a profile.
#pragma once

#include "tilefuse/emulator/observer.h"
#include "timing/replay.h"

namespace tilefuse::timing {

ProgramProfile summarise(const emulator::LaunchInfo& launch, const Recording& recording, const Timing& timing);

/// Fills in `spans` and `labels`.
void add_timeline(ProgramProfile& profile, const emulator::LaunchInfo& launch, const Recording& recording,
                  const Timing& timing);

}  // namespace tilefuse::timing
