// All that a kernel's descriptor compiles to.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/compiler/kernel_image.h"

namespace tilefuse::emulator {

/// One image, or one for each thread of a compute kernel that tells them apart.
class CompiledKernel final : public KernelSymbols {
public:
    /// `source_path` is the kernel's own file. Throws Error unless each of `elves` is a linked kernel.
    CompiledKernel(std::vector<std::string> elves, std::string source_path);

    std::vector<Location> frames_at(std::uint32_t pc) const override;
    Polling polling_at(std::uint32_t pc) const override;
    /// Of the largest image, as each holds the other threads' calls too.
    std::uint32_t code_bytes() const override { return code_bytes_; }
    const std::string& source_path() const override { return source_path_; }

    std::uint32_t globals_bytes() const;
    bool has_sfpu_code() const { return has_sfpu_code_; }
    bool has_threads() const { return images_.size() > 1; }
    const KernelImage& image(ComputeThread thread = ComputeThread::All) const;

private:
    std::string source_path_;
    std::deque<KernelImage> images_;
    std::uint32_t code_bytes_ = 0;
    bool has_sfpu_code_ = false;
};

/// Whether text that goes into a compute kernel may mean different things on its three threads.
bool tells_threads_apart(std::string_view source);

}  // namespace tilefuse::emulator
