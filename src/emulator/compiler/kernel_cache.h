// Compiled kernels, by content, in memory and on disk.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/compiler/compiled_kernel.h"
#include "emulator/compiler/files.h"

namespace tilefuse::emulator {

/// A key covers the compiler, its flags and the generated unit. An entry lists the files that were included, and those
/// that would have been if they existed, with their hashes, and counts only while they all match. Entries are replaced
/// whole and carry a checksum, so processes can share the folder and a damaged entry is simply a miss. Safe to use from
/// several threads.
class KernelCache {
public:
    /// TILEFUSE_CACHE_DIR, or else `tilefuse` in the user's cache folder.
    KernelCache();

    const std::filesystem::path& folder() const { return folder_; }

    /// Null on a miss.
    std::shared_ptr<const CompiledKernel> find(const std::string& key, const std::string& source_path);

    /// Keeps nothing if one of `files` has changed since the compiler `started`, as it may have read either version.
    std::shared_ptr<const CompiledKernel> store(const std::string& key, const std::string& source_path,
                                                const std::vector<std::string>& files, ChangeTime started,
                                                std::vector<std::string> elves);

private:
    struct Dependency {
        std::string path;
        std::string hash;
    };
    struct Entry {
        std::vector<Dependency> dependencies;  // those that may change while this process runs
        std::shared_ptr<const CompiledKernel> image;
    };

    std::string current_hash(const std::string& path);
    bool is_current(const std::vector<Dependency>& dependencies);
    std::shared_ptr<const CompiledKernel> load(const std::string& key, const std::string& source_path);
    std::shared_ptr<const CompiledKernel> keep(const std::string& key, Entry entry);

    std::filesystem::path folder_;
    std::string shipped_root_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const Entry>> entries_;
    std::map<std::string, std::string> shipped_hashes_;  // the library's own files are read once
};

}  // namespace tilefuse::emulator
