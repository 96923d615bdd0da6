// Timelines for ui.perfetto.dev.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "tilefuse/core/board.h"
#include "tilefuse/timing/profile.h"

namespace tilefuse::timing {

/// Lays the programs end to end, each after its launch gap, in the Trace Event JSON format: a track of programs, then
/// a process for each core with a track for each of its processors. `write` takes the text piece by piece.
void write_perfetto_trace(std::span<const ProgramProfile* const> programs, const Board& board,
                          const std::function<void(std::string_view)>& write);

}  // namespace tilefuse::timing
