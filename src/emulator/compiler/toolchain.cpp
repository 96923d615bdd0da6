#include "emulator/compiler/toolchain.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "emulator/compiler/files.h"
#include "tilefuse/core/error.h"
#include "tilefuse/core/resources.h"

namespace tilefuse::emulator {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultCompiler = "riscv64-unknown-elf-g++";
constexpr const char* kInstall = "sudo apt-get install gcc-riscv64-unknown-elf libstdc++-12-dev-riscv64-cross";
// The bare-metal compiler comes with no C or C++ headers, so those of the Linux cross toolchain serve.
constexpr const char* kCrossHeaders = "/usr/riscv64-linux-gnu/include";
constexpr const char* kCrossRuntimes = "/usr/lib/gcc/riscv64-unknown-elf";

/// Empty if there is no such program.
fs::path find_program(const std::string& name) {
    std::istringstream folders(name.find('/') == std::string::npos ? environment("PATH") : ".");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (const fs::path path = fs::path(folder) / name; access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) {
            return fs::absolute(path);
        }
    }
    return {};
}

/// Empty if the folder is missing or empty.
fs::path newest_version_in(const fs::path& folder) {
    std::error_code missing;
    fs::path newest;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
        newest = std::max(newest, entry.path());
    }
    return newest;
}

}  // namespace

Toolchain Toolchain::find() {
    const std::string chosen = environment("TILEFUSE_KERNEL_CXX");
    const fs::path compiler = find_program(chosen.empty() ? kDefaultCompiler : chosen);
    if (compiler.empty()) {
        throw InvalidInput(fmt::format("the kernel compiler {}{} was not found; to install the default one, run: {}",
                                       chosen.empty() ? kDefaultCompiler : chosen,
                                       chosen.empty() ? "" : " (from TILEFUSE_KERNEL_CXX)", kInstall));
    }
    const fs::path library_headers = newest_version_in(fs::path(kCrossHeaders) / "c++");
    if (library_headers.empty() && chosen.empty()) {
        throw InvalidInput(fmt::format("the kernel compiler's C++ headers were not found; run: {}", kInstall));
    }

    Toolchain toolchain;
    toolchain.identity =
        fmt::format("{} {}", fs::file_size(compiler), fs::last_write_time(compiler).time_since_epoch().count());
    // C++20 stands in for the features that the vendor's C++17 compiler backports. Warnings are that compiler's job.
    toolchain.command = {compiler,
                         "-march=rv32im",
                         "-mabi=ilp32",
                         "-std=c++20",
                         "-g1",
                         "-w",
                         "-pipe",
                         "-fno-exceptions",
                         "-fno-rtti",
                         "-fno-threadsafe-statics",
                         "-fno-use-cxa-atexit",
                         "-fno-delete-null-pointer-checks",
                         "-ffunction-sections",
                         "-fdata-sections",
                         "-msmall-data-limit=0",
                         "-fdiagnostics-color=never"};
    toolchain.link_flags = {"-nostdlib", "-Wl,--gc-sections", "-T", resource_path("emulator/metalium/entry/kernel.ld"),
                            "-lgcc"};
    if (compiler.filename().string().find("clang") != std::string::npos) {
        toolchain.command.emplace_back("--target=riscv32-unknown-elf");
        toolchain.link_flags.insert(toolchain.link_flags.end(),
                                    {"-L", newest_version_in(kCrossRuntimes) / "rv32im/ilp32"});
    } else {
        // Equal calls on two lines must stay two instructions, or a finding would name the wrong line.
        toolchain.command.insert(toolchain.command.end(),
                                 {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"});
    }
    if (!library_headers.empty()) {
        toolchain.command.insert(toolchain.command.end(),
                                 {"-isystem", library_headers, "-isystem", library_headers / "riscv64-linux-gnu",
                                  "-isystem", kCrossHeaders});
    }
    return toolchain;
}

}  // namespace tilefuse::emulator
