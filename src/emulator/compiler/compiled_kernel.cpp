#include "emulator/compiler/compiled_kernel.h"

#include <algorithm>
#include <regex>

namespace tilefuse::emulator {

CompiledKernel::CompiledKernel(std::vector<std::string> elves, std::string source_path)
    : source_path_(std::move(source_path)) {
    for (std::string& elf : elves) {
        images_.emplace_back(std::move(elf), source_path_);
    }
}

const KernelImage& CompiledKernel::image(ComputeThread thread) const {
    return images_[thread == ComputeThread::All ? 0 : static_cast<std::size_t>(thread) - 1];
}

std::vector<Location> CompiledKernel::frames_at(std::uint32_t pc) const {
    return image(thread_at(pc)).frames_at(pc - bits_of(thread_at(pc)));
}

Polling CompiledKernel::polling_at(std::uint32_t pc) const {
    return image(thread_at(pc)).polling_at(pc - bits_of(thread_at(pc)));
}

std::uint32_t CompiledKernel::code_bytes() const {
    return static_cast<std::uint32_t>(
        std::ranges::max_element(images_, {}, [](const KernelImage& one) { return one.text().size(); })->text().size());
}

std::uint32_t CompiledKernel::globals_bytes() const {
    return std::ranges::max_element(images_, {}, &KernelImage::globals_bytes)->globals_bytes();
}

bool tells_threads_apart(std::string_view source) {
    // The group holds what is the same on every thread, or is a low-level call inside the macro of its own thread.
    static const std::regex kMention(
        R"((def(?:ined?)?[ (]+COMPILE_FOR_TRISC|\bUNPACK[ (]+llk_unpack|\bMATH[ (]+llk_math|\bPACK[ (]+(?:llk_pack|pack_|TTI?_(?:SEMWAIT|STALLWAIT|SETC16))))"
        R"(|\b(?:COMPILE_FOR_TRISC|(?:TRISC|UCK_CHLKC)_(?:UNPACK|MATH|PACK))\b|\b(?:UNPACK|MATH|PACK) *\()");
    return std::any_of(std::cregex_iterator(source.data(), source.data() + source.size(), kMention), {},
                       [](const std::cmatch& mention) { return !mention[1].matched; });
}

}  // namespace tilefuse::emulator
