// From a kernel's descriptor to its image.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "emulator/compiler/kernel_cache.h"
#include "emulator/compiler/precompiled_library.h"
#include "emulator/compiler/toolchain.h"
#include "tilefuse/core/program.h"

namespace tilefuse::emulator {

/// All that decides a kernel's binary, but for the contents of the files that it includes.
struct CompileJob {
    std::string source_path;  ///< absolute; for a kernel given as text, a file in the cache
    std::string source_text;  ///< of a kernel given as text
    std::string unit;
    std::vector<std::string> command;          ///< the compiler and its flags, up to the source file
    std::vector<std::string> include_folders;  ///< that `command` names, after the API's own
    std::string key;
    bool has_threads = false;  ///< a compute kernel, which may need an image for each
};

/// Safe to use from several threads.
class KernelCompiler {
public:
    /// See Options::upstream_root.
    KernelCompiler(const Board& board, const std::string& upstream_root);

    /// Throws KernelFault if the descriptor is bad, and InvalidInput if there is no compiler.
    CompileJob job_for(const KernelDescriptor& kernel, const Program& program);

    /// Null if the kernel must be compiled.
    std::shared_ptr<const CompiledKernel> find(const CompileJob& job);
    /// Throws KernelFault, of kind "compile-error".
    std::shared_ptr<const CompiledKernel> compile(const CompileJob& job);

private:
    /// One run of the compiler, with one more flag. Adds the files that it read to `included`.
    std::string compile_image(const CompileJob& job, const std::string& define, std::set<std::string>& included);
    std::string find_source(const std::string& path) const;
    const Toolchain& toolchain();

    Board board_;
    std::string upstream_root_;
    KernelCache cache_;
    PrecompiledLibrary library_;
    std::mutex toolchain_mutex_;
    std::unique_ptr<Toolchain> toolchain_;  // found on first use
};

}  // namespace tilefuse::emulator
