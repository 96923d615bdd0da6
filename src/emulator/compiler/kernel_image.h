// One processor's binary, ready to run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/rv32/instruction.h"
#include "tilefuse/emulator/observer.h"

struct Elf;
struct Dwarf;

namespace tilefuse::emulator {

class KernelImage {
public:
    /// `source_path` is the kernel's own file. Throws Error if `elf` is not a linked kernel.
    KernelImage(std::string elf, const std::string& source_path);

    // As KernelSymbols has them.
    std::vector<Location> frames_at(std::uint32_t pc) const;
    Polling polling_at(std::uint32_t pc) const;

    std::uint32_t entry() const { return entry_; }
    const std::vector<rv32::Instruction>& code() const { return code_; }
    /// The code and string literals.
    std::span<const std::byte> text() const { return text_; }
    /// What local RAM starts with, and how much of it the kernel's globals take, the zeroed ones included.
    std::span<const std::byte> data() const { return data_; }
    std::uint32_t globals_bytes() const { return globals_bytes_; }

private:
    std::string bytes_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
    std::uint32_t entry_ = 0;
    std::span<const std::byte> text_;
    std::span<const std::byte> data_;
    std::uint32_t globals_bytes_ = 0;
    std::vector<rv32::Instruction> code_;

    mutable std::once_flag polling_found_;
    mutable std::vector<Polling> polling_;
    mutable std::mutex dwarf_mutex_;
    mutable std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;          // opened on first use
    mutable std::map<std::uint32_t, std::vector<Location>> frames_;  // by pc, as each takes a walk through all of that
};

/// Whether a file belongs to the kernel API or the compiler's library, and so is not where a kernel's author looks.
bool is_library_file(const std::string& path);

}  // namespace tilefuse::emulator
