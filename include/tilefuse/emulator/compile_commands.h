// Tells an editor how the kernels that are launched compile.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "tilefuse/emulator/observer.h"

namespace tilefuse::emulator {

class KernelCompiler;

/// An entry of compile_commands.json.
struct CompileCommand {
    std::string file;  ///< absolute
    std::vector<std::string> arguments;
};

/// Makes a command for each kernel file at its first launch, even if it does not compile. The command checks the file
/// with that launch's arguments, defines and formats, and with the headers that a kernel sees before its first line.
class CompileCommands final : public Observer {
public:
    /// See Options::upstream_root.
    CompileCommands(const Board& board, const std::string& upstream_root);

    /// The commands made since the last call. Safe to call from any thread.
    std::vector<CompileCommand> take();

    bool wants_events() const override { return false; }
    void launch_refused(const Program& program, const Finding& /*finding*/) override { add(program); }
    void launch_started(const LaunchInfo& launch) override { add(launch.program); }

private:
    void add(const Program& program);

    std::shared_ptr<KernelCompiler> compiler_;
    std::mutex mutex_;
    std::set<std::string> known_sources_;
    std::vector<CompileCommand> commands_;
};

}  // namespace tilefuse::emulator
