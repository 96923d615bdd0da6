// Compiled kernels, by content, in memory and on disk.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/compiler/kernel_image.h"

namespace tilefuse::emulator {

/// A key covers the compiler, its flags and the generated unit. An entry lists the files that were included with their
/// hashes, and counts only while they all match. Entries are replaced whole and carry a checksum, so processes can
/// share the folder and a damaged entry is simply a miss. Safe to use from several threads.
class KernelCache {
public:
    /// TILEFUSE_CACHE_DIR, or else `tilefuse` in the user's cache folder.
    KernelCache();

    const std::filesystem::path& folder() const { return folder_; }

    /// Null on a miss.
    std::shared_ptr<const KernelImage> find(const std::string& key, const std::string& source_path);
    std::shared_ptr<const KernelImage> store(const std::string& key, const std::string& source_path,
                                             const std::vector<std::string>& included, std::string elf);

private:
    struct Dependency {
        std::string path;
        std::string hash;
    };
    struct Entry {
        std::vector<Dependency> dependencies;  // those that may change while this process runs
        std::shared_ptr<const KernelImage> image;
    };

    std::string current_hash(const std::string& path);
    bool is_current(const std::vector<Dependency>& dependencies);
    std::shared_ptr<const KernelImage> load(const std::string& key, const std::string& source_path);
    std::shared_ptr<const KernelImage> keep(const std::string& key, Entry entry);

    std::filesystem::path folder_;
    std::string shipped_root_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const Entry>> entries_;
    std::map<std::string, std::string> shipped_hashes_;  // the library's own files are read once
};

}  // namespace tilefuse::emulator
