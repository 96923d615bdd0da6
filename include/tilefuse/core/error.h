// Errors, by whose problem they are, and findings, which say what a kernel did wrong.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tilefuse/core/grid.h"

namespace tilefuse {

/// A line of kernel source, and who ran it.
struct Location {
    std::string file;
    std::uint32_t line = 0;         ///< 0 when it is not known
    std::optional<CoreCoord> core;  ///< logical
    std::string processor;          ///< "BRISC", "NCRISC", "compute", or its "unpack", "math" or "pack" thread
    std::string label;              ///< this line's part in the finding, such as "waits here"
};

enum class Severity : std::uint8_t { Error, Note };

/// A circular buffer when its launch ended.
struct BufferState {
    std::uint32_t index = 0;
    std::string format;
    std::uint32_t address = 0;
    std::uint32_t page_bytes = 0;
    std::uint32_t pages = 0;
    std::int32_t held = 0;     ///< pages; below zero if more were popped than pushed
    std::uint16_t pushed = 0;  ///< pages in all. Both counts wrap, as on the chip
    std::uint16_t popped = 0;
};

struct Finding {
    std::string kind;  ///< short and stable, such as "deadlock"
    Severity severity = Severity::Error;
    std::string message;
    std::vector<Location> locations;  ///< the chief one first
    std::string fix;                  ///< the usual remedy, if there is one
    std::string program;              ///< name of the launch
    std::uint32_t core_count = 1;     ///< cores on which the same thing happened
    /// For a fault that ended a running launch: the circular buffers of the chief location's core.
    std::vector<BufferState> buffers;
    std::string details;   ///< lines that are shown last, such as the compiler's own output
    std::string accepted;  ///< where and why the user has accepted it; empty for any other finding
};

/// The finding as a compiler would print it, with its source lines quoted. One that is accepted takes two lines.
std::string render(const Finding& finding);

/// Base of everything that tilefuse throws.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The caller's arguments or files are wrong, or a tool that tilefuse needs is not installed.
class InvalidInput : public Error {
public:
    using Error::Error;
};

/// A kernel or its program descriptor is at fault, or uses something that is not emulated. The launch is over; the
/// backend stays usable.
class KernelFault : public Error {
public:
    explicit KernelFault(Finding finding) : Error(render(finding)), finding_(std::move(finding)) {}
    const Finding& finding() const { return finding_; }

private:
    Finding finding_;
};

}  // namespace tilefuse
