#include "emulator/compiler/kernel_image.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <cstring>

#include "emulator/compiler/toolchain.h"
#include "emulator/metalium/abi/memory_map.h"
#include "emulator/rv32/polling.h"
#include "tilefuse/core/resources.h"

namespace tilefuse::emulator {
namespace {

Elf* open_elf(std::string& bytes) {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    return elf_memory(bytes.data(), bytes.size());
}

Dwarf_Word number_attribute(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
    return value;
}

/// Appends the call sites of the inlined functions under `parent` that hold `pc`, innermost first.
void collect_call_sites(Dwarf_Die& parent, Dwarf_Addr pc, Dwarf_Files* files, std::vector<Location>& frames) {
    Dwarf_Die die;
    for (int end = dwarf_child(&parent, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
        const bool holds = dwarf_haspc(&die, pc) == 1;
        // Lambdas and local classes nest their functions inside entries that do not cover them.
        if (holds || dwarf_tag(&die) != DW_TAG_inlined_subroutine) {
            collect_call_sites(die, pc, files, frames);
        }
        if (holds && dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
            if (const char* file = dwarf_filesrc(files, number_attribute(die, DW_AT_call_file), nullptr, nullptr)) {
                frames.push_back({file, static_cast<std::uint32_t>(number_attribute(die, DW_AT_call_line))});
            }
        }
    }
}

}  // namespace

bool is_library_file(const std::string& path) {
    static const std::string api = resource_path("emulator/metalium/");
    return path.starts_with(api) || path.starts_with(kToolchainFolder) || path.find("/libgcc/") != std::string::npos;
}

KernelImage::KernelImage(std::string elf, const std::string& source_path)
    : bytes_(std::move(elf)), elf_(open_elf(bytes_), elf_end), dwarf_(nullptr, dwarf_end) {
    GElf_Ehdr header{};
    gelf_getehdr(elf_.get(), &header);
    entry_ = static_cast<std::uint32_t>(header.e_entry);
    const std::span<const std::byte> file = std::as_bytes(std::span(bytes_));
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
        GElf_Shdr layout{};
        gelf_getshdr(section, &layout);
        if ((layout.sh_flags & SHF_ALLOC) == 0 || layout.sh_size == 0) {
            continue;
        }
        if (layout.sh_addr == abi::kCodeAddress) {
            text_ = file.subspan(layout.sh_offset, layout.sh_size);
        } else if (layout.sh_addr >= abi::kLocalRamAddress) {
            globals_bytes_ = std::max(
                globals_bytes_, static_cast<std::uint32_t>(layout.sh_addr + layout.sh_size - abi::kLocalRamAddress));
            if (layout.sh_addr == abi::kLocalRamAddress && layout.sh_type != SHT_NOBITS) {
                data_ = file.subspan(layout.sh_offset, layout.sh_size);
            }
        }
    }
    if (header.e_machine != EM_RISCV || entry_ - abi::kCodeAddress >= text_.size()) {
        throw InvalidInput("the kernel compiler did not produce a RISC-V program for " + source_path);
    }
    std::vector<std::uint32_t> words(text_.size() / rv32::kInstructionBytes);
    std::memcpy(words.data(), text_.data(), words.size() * rv32::kInstructionBytes);
    code_ = rv32::decode(words, abi::kCodeAddress);
}

Polling KernelImage::polling_at(std::uint32_t pc) const {
    const auto on_one_line = [this](std::uint32_t one, std::uint32_t other) {
        return std::ranges::equal(frames_at(abi::kCodeAddress + one * rv32::kInstructionBytes),
                                  frames_at(abi::kCodeAddress + other * rv32::kInstructionBytes), {}, &Location::line,
                                  &Location::line);
    };
    std::call_once(polling_found_, [&] { polling_ = rv32::find_polling_loads(code_, on_one_line); });
    return polling_.at((pc - abi::kCodeAddress) / rv32::kInstructionBytes);
}

std::vector<Location> KernelImage::frames_at(std::uint32_t pc) const {
    const std::scoped_lock lock(dwarf_mutex_);
    if (const auto known = frames_.find(pc); known != frames_.end()) {
        return known->second;
    }
    if (!dwarf_) {
        dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    }
    std::vector<Location> frames;
    Dwarf_Die unit;
    for (Dwarf_CU* next = nullptr; dwarf_get_units(dwarf_.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
        Dwarf_Files* files = nullptr;
        if (dwarf_haspc(&unit, pc) != 1 || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
            continue;
        }
        Dwarf_Line* line = dwarf_getsrc_die(&unit, pc);
        if (int number = 0; dwarf_lineno(line, &number) == 0) {
            frames.push_back({dwarf_linesrc(line, nullptr, nullptr), static_cast<std::uint32_t>(number)});
        }
        collect_call_sites(unit, pc, files, frames);
    }
    std::erase_if(frames, [](const Location& frame) { return is_library_file(frame.file); });
    return frames_[pc] = frames;
}

}  // namespace tilefuse::emulator
