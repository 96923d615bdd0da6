#include "emulator/compiler/kernel_compiler.h"

#include <fmt/format.h>

#include <array>

#include "emulator/compiler/diagnostics.h"
#include "emulator/compiler/files.h"
#include "emulator/compiler/process.h"
#include "emulator/compiler/translation_unit.h"
#include "emulator/fault.h"
#include "tilefuse/core/resources.h"

namespace tilefuse::emulator {
namespace {

namespace fs = std::filesystem;

const char* optimisation_flag(const KernelDescriptor& kernel) {
    // In the order of OptLevel. Upstream's default for compute is -O3, which here would only lengthen the build.
    constexpr std::array kFlags{"-O1", "-O2", "-O3", "-O0", "-Os", "-Ofast", "-Os"};
    return kFlags.at(static_cast<std::size_t>(kernel.opt_level.value_or(OptLevel::O2)));
}

/// A kernel given as text gets a file, so that findings can quote its lines.
void write_inline_source(const CompileJob& job) {
    if (!job.source_text.empty() && read_file(job.source_path) != job.source_text) {
        replace_file(job.source_path, job.source_text);
    }
}

}  // namespace

KernelCompiler::KernelCompiler(const Board& board, const std::string& upstream_root)
    : board_(board), upstream_root_(upstream_root.empty() ? environment("TT_METAL_HOME") : upstream_root) {
    if (!upstream_root_.empty()) {
        upstream_root_ = fs::absolute(upstream_root_);
    }
}

const Toolchain& KernelCompiler::toolchain() {
    const std::scoped_lock lock(toolchain_mutex_);
    if (!toolchain_) {
        toolchain_ = std::make_unique<Toolchain>(Toolchain::find());
    }
    return *toolchain_;
}

std::string KernelCompiler::find_source(const std::string& path) const {
    std::vector<std::string> searched;
    // The places where upstream looks, in its order.
    for (const std::string& root : {std::string("."), environment("TT_METAL_KERNEL_PATH"), upstream_root_}) {
        std::error_code unreadable;
        if (!root.empty() && fs::is_regular_file(fs::path(root) / path, unreadable)) {
            return fs::absolute(fs::path(root) / path).lexically_normal();
        }
        if (!root.empty()) {
            searched.push_back(fs::absolute(root).lexically_normal());
        }
    }
    throw Fault{"bad-descriptor",
                fmt::format("kernel file {} was not found{}", path,
                            path.starts_with('/') ? "" : fmt::format(" in {}", fmt::join(searched, " or ")))};
}

CompileJob KernelCompiler::job_for(const KernelDescriptor& kernel, const Program& program) try {
    CompileJob job;
    if (kernel.source_type == SourceType::SourceCode) {
        job.source_text = kernel.kernel_source + '\n';
        job.source_path = cache_.folder() / fmt::format("inline-{:.16}.cpp", hash_of(job.source_text));
    } else {
        job.source_path = find_source(kernel.kernel_source);
    }
    job.unit = translation_unit(kernel, launch_defines(kernel, program, board_), job.source_path);

    job.command = toolchain().command;
    job.command.emplace_back(optimisation_flag(kernel));
    const auto include = [&job](const fs::path& folder) { job.command.push_back("-I" + folder.string()); };
    // Ours come first: a script may well name upstream's own API folders, which only the vendor's compiler can take.
    include(resource_path("emulator/metalium"));
    include(fs::path(job.source_path).parent_path());
    for (const std::string& folder : kernel.compiler_include_paths) {
        include(fs::absolute(folder.empty() ? "." : folder));
    }
    if (!upstream_root_.empty()) {
        for (const char* folder : {"", "ttnn", "ttnn/cpp", "tt_metal/api", "tt_metal/hostdevcommon/api"}) {
            include(fs::path(upstream_root_) / folder);
        }
    }
    job.key = hash_of(fmt::format("{}\n{}\n{}", toolchain().identity, fmt::join(job.command, "\n"), job.unit));
    return job;
} catch (Fault& fault) {
    throw KernelFault({.kind = std::move(fault.kind), .message = std::move(fault.message)});
}

std::shared_ptr<const KernelImage> KernelCompiler::find(const CompileJob& job) {
    write_inline_source(job);
    return cache_.find(job.key, job.source_path);
}

std::shared_ptr<const KernelImage> KernelCompiler::compile(const CompileJob& job) {
    write_inline_source(job);
    const ScratchFolder scratch(cache_.folder());
    const std::string unit_path = scratch / "unit.cpp";
    replace_file(unit_path, job.unit);

    std::vector<std::string> command = job.command;
    const std::string library = library_.header(toolchain(), cache_.folder().parent_path() / "library");
    command.insert(command.end(), {"-include", library});
    command.insert(command.end(),
                   {unit_path, "-MMD", "-MT", "kernel", "-MF", scratch / "included", "-o", scratch / "kernel"});
    command.insert(command.end(), toolchain().link_flags.begin(), toolchain().link_flags.end());
    const ProcessResult result = run_process(command);
    if (result.signalled) {
        throw Error(fmt::format("the kernel compiler was killed while it built {}", job.source_path));
    }
    if (!result.succeeded) {
        throw KernelFault(compile_error(result.output, job.source_path, unit_path));
    }
    std::vector<std::string> included = included_files(read_file(scratch / "included").value_or(""));
    std::erase(included, unit_path);
    std::erase(included, library);  // a copy of a header that the unit includes too
    included.push_back(resource_path("emulator/metalium/entry/kernel.ld"));
    return cache_.store(job.key, job.source_path, included, read_file(scratch / "kernel").value_or(""));
}

}  // namespace tilefuse::emulator
