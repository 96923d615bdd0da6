// Files and hashes, as the kernel cache needs them.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tilefuse::emulator {

/// Empty if the variable is not set.
std::string environment(const char* name);

/// 32 hexadecimal digits.
std::string hash_of(std::string_view bytes);

/// When a file was last written, renamed or linked. Unlike its modification time, no program can set this back.
using ChangeTime = std::chrono::nanoseconds;

/// Zero for a file that does not exist.
ChangeTime change_time(const std::filesystem::path& path);

std::optional<std::string> read_file(const std::filesystem::path& path);

/// Other processes see the old file or the new one, never a part. Throws InvalidInput.
void replace_file(const std::filesystem::path& path, std::string_view contents);

/// A folder of its own inside `parent`, removed with its contents at the end of the scope.
class ScratchFolder {
public:
    explicit ScratchFolder(const std::filesystem::path& parent);
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::filesystem::path operator/(const char* name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace tilefuse::emulator
