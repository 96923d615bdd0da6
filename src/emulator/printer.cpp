#include "emulator/printer.h"

#include <fmt/core.h>

#include <bit>

#include "emulator/fault.h"

namespace tilefuse::emulator {

void Printer::print_text(std::string_view text) {
    constexpr std::size_t kLongestLine = 1 << 16;
    for (const char letter : text) {
        if (letter != '\n') {
            line_ += letter;
        }
        if (letter == '\n' || line_.size() == kLongestLine) {
            end_line();
        }
    }
}

void Printer::print_value(abi::PrintKind kind, std::uint32_t low, std::uint32_t high) {
    const std::uint64_t bits = std::uint64_t{high} << 32 | low;
    switch (kind) {
        case abi::PrintKind::Char:
            return print_text(std::string(1, static_cast<char>(low)));
        case abi::PrintKind::Unsigned:
            return print_text(std::to_string(bits));
        case abi::PrintKind::Signed:
            return print_text(std::to_string(static_cast<std::int64_t>(bits)));
        case abi::PrintKind::Hex:
            return print_text(fmt::format("{:x}", bits));
        case abi::PrintKind::Float:
            return print_text(fmt::format("{:g}", std::bit_cast<float>(low)));
        default:
            throw Fault{"unsupported",
                        fmt::format("print format {} is not emulated", static_cast<std::uint32_t>(kind))};
    }
}

void Printer::flush() {
    if (!line_.empty()) {
        end_line();
    }
}

void Printer::end_line() {
    lines_.push_back(fmt::format("{} {}: {}", to_string(core_), name_of(processor_), line_));
    line_.clear();
}

}  // namespace tilefuse::emulator
