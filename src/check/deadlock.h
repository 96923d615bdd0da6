// Finds the root cause of a deadlock among the kernels that are stuck.
#pragma once

#include <span>

#include "check/memory/regions.h"
#include "check/order/semaphores.h"
#include "check/protocol/buffer_rules.h"

namespace tilefuse::check {

/// The root comes first, then the line that should have released it, then the kernels that are stuck behind.
Finding explain_deadlock(const LaunchInfo& launch, std::span<const emulator::StuckKernel> stuck, const Regions& regions,
                         const BufferRules& buffers, const Semaphores& semaphores);

}  // namespace tilefuse::check
