#include "tilefuse/emulator/kernel_probe.h"

#include <cstring>
#include <set>

#include "emulator/compiler/kernel_compiler.h"
#include "emulator/metalium/abi/memory_map.h"
#include "emulator/metalium/abi/traps.h"

namespace tilefuse::emulator {
namespace {

/// In a probe's build, each Trap::Unsupported is followed by the address of its name; see abi::unsupported.
std::vector<std::string> unsupported_calls(const KernelImage& image) {
    constexpr std::uint32_t kNumberShift = 12;
    constexpr std::uint32_t kTrap =
        static_cast<std::uint32_t>(abi::Trap::Unsupported) << kNumberShift | abi::kTrapOpcode;
    const std::string text(reinterpret_cast<const char*>(image.text().data()), image.text().size());
    std::set<std::string> names;
    std::array<std::uint32_t, 2> words{};
    for (std::size_t offset = 0; offset + sizeof words <= text.size(); offset += sizeof kTrap) {
        std::memcpy(words.data(), &text[offset], sizeof words);
        if (const auto [instruction, name] = words; instruction == kTrap) {
            names.emplace(name - abi::kCodeAddress < text.size() ? &text[name - abi::kCodeAddress] : "(unnamed)");
        }
    }
    return {names.begin(), names.end()};
}

}  // namespace

KernelProbe::KernelProbe(const Board& board, const std::string& upstream_root, const std::string& ttnn_release)
    : compiler_(std::make_shared<KernelCompiler>(board, upstream_root, ttnn_release)) {}

ProbeResult KernelProbe::probe(KernelDescriptor kernel, const Program& program) const {
    // The cheapest level that still drops the calls which constants rule out.
    kernel.opt_level = OptLevel::O1;
    kernel.defines.emplace_back("TILEFUSE_PROBE", "1");
    CompileJob job = compiler_->job_for(kernel, program);
    job.has_threads = false;  // one image holds the calls of all three
    job.is_probe = true;
    try {
        const std::shared_ptr<const CompiledKernel> cached = compiler_->find(job);
        return {.compiles = true,
                .unsupported = unsupported_calls((cached ? cached : compiler_->compile(job))->image())};
    } catch (const KernelFault& fault) {
        return {.diagnostics = fault.finding().details};
    }
}

}  // namespace tilefuse::emulator
