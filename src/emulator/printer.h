// Gathers what one kernel prints into lines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilefuse/emulator/events.h"

namespace tilefuse::emulator {

class Printer {
public:
    /// Finished lines go to `lines`, headed by the core and the processor.
    Printer(std::vector<std::string>& lines, CoreCoord core, Processor processor)
        : lines_(lines), core_(core), processor_(processor) {}

    void print_text(std::string_view text);
    /// Ends a line that the kernel left open.
    void flush();

private:
    void end_line();

    std::vector<std::string>& lines_;
    CoreCoord core_;
    Processor processor_;
    std::string line_;
};

}  // namespace tilefuse::emulator
