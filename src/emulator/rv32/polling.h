// Finds hand-written polling loops in a kernel's code.
#pragma once

#include <span>
#include <vector>

#include "emulator/rv32/instruction.h"
#include "tilefuse/emulator/observer.h"

namespace tilefuse::emulator::rv32 {

/// For each instruction. A load polls if a short path leads through a branch on its value, and past no other effect, to
/// a load of the same address that polls: itself, or the loop that the compiler peeled it from.
std::vector<Polling> find_polling_loads(std::span<const Instruction> code);

}  // namespace tilefuse::emulator::rv32
