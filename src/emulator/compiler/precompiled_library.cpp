#include "emulator/compiler/precompiled_library.h"

#include <fmt/format.h>

#include "emulator/compiler/files.h"
#include "emulator/compiler/process.h"
#include "tilefuse/core/error.h"
#include "tilefuse/core/resources.h"

namespace tilefuse::emulator {

std::string PrecompiledLibrary::header(const Toolchain& toolchain, const std::filesystem::path& folder) {
    std::vector<std::string> command = toolchain.command;
    // One optimised build serves all levels but -O0 and -Os, for which the compiler reads the text instead.
    command.insert(command.end(), {"-O2", "-I" + resource_path("emulator/metalium")});
    const std::string text = read_file(resource_path("emulator/metalium/entry/standard_library.h")).value_or("");
    const std::string key = hash_of(fmt::format("{}\n{}\n{}", toolchain.identity, fmt::join(command, "\n"), text));
    const std::string path = folder / (key + ".h");
    const std::string compiled_path = path + ".gch";
    const std::string checksum_path = path + ".checksum";

    const std::scoped_lock lock(mutex_);
    if (read_file(path) != text) {
        replace_file(path, text);
    } else if (read_file(checksum_path) == hash_of(read_file(compiled_path).value_or(""))) {
        return path;
    }
    const ScratchFolder scratch(folder);
    command.insert(command.end(), {"-x", "c++-header", path, "-o", scratch / "compiled"});
    if (const ProcessResult result = run_process(command); !result.succeeded) {
        throw InvalidInput(fmt::format("{} cannot compile the standard library for RV32: {:.500}", command[0],
                                       result.signalled ? "it was killed" : result.output));
    }
    const std::string compiled = read_file(scratch / "compiled").value_or("");
    replace_file(compiled_path, compiled);
    replace_file(checksum_path, hash_of(compiled));
    return path;
}

}  // namespace tilefuse::emulator
