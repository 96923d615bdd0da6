// Tells whether the emulator could run a kernel, without running it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tilefuse/core/program.h"

namespace tilefuse::emulator {

class KernelCompiler;

struct ProbeResult {
    bool compiles = false;
    std::string diagnostics = {};  ///< the compiler's, if it does not
    /// What the compiled code can call that is declared but not emulated, in alphabetical order.
    std::vector<std::string> unsupported = {};
};

/// Safe to use from several threads.
class KernelProbe {
public:
    /// See Options::upstream_root and Options::ttnn_release.
    KernelProbe(const Board& board, const std::string& upstream_root, const std::string& ttnn_release = {});

    /// The program gives the formats of the circular buffers. Throws KernelFault if the descriptor is bad.
    ProbeResult probe(KernelDescriptor kernel, const Program& program) const;

private:
    std::shared_ptr<KernelCompiler> compiler_;
};

}  // namespace tilefuse::emulator
