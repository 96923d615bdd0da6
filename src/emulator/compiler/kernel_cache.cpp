#include "emulator/compiler/kernel_cache.h"

#include <algorithm>

#include "emulator/compiler/files.h"
#include "tilefuse/core/resources.h"

namespace tilefuse::emulator {
namespace {

namespace fs = std::filesystem;

// An entry is the hash of all that follows it; a line of hash and path for each dependency; an empty line; and
// each ELF file, after a line with its size.
constexpr std::size_t kHashLength = 32;
// In the hash, so that an entry of another layout is a miss.
constexpr const char* kLayout = "2";

std::string read_hash(const std::string& path) { return hash_of(read_file(path).value_or("(missing)")); }

fs::path cache_folder() {
    if (const std::string chosen = environment("TILEFUSE_CACHE_DIR"); !chosen.empty()) {
        return fs::absolute(chosen);
    }
    const std::string user_cache = environment("XDG_CACHE_HOME");
    return fs::absolute(user_cache.empty() ? fs::path(environment("HOME")) / ".cache" : fs::path(user_cache)) /
           "tilefuse";
}

}  // namespace

KernelCache::KernelCache() : folder_(cache_folder() / "kernels"), shipped_root_(resource_path("")) {}

std::string KernelCache::current_hash(const std::string& path) {
    if (!path.starts_with(shipped_root_)) {
        return read_hash(path);
    }
    const std::scoped_lock lock(mutex_);
    std::string& hash = shipped_hashes_[path];
    if (hash.empty()) {
        hash = read_hash(path);
    }
    return hash;
}

bool KernelCache::is_current(const std::vector<Dependency>& dependencies) {
    return std::ranges::all_of(dependencies,
                               [this](const Dependency& file) { return current_hash(file.path) == file.hash; });
}

std::shared_ptr<const CompiledKernel> KernelCache::find(const std::string& key, const std::string& source_path) {
    std::shared_ptr<const Entry> entry;
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = entries_.find(key); found != entries_.end()) {
            entry = found->second;
        }
    }
    return entry && is_current(entry->dependencies) ? entry->image : load(key, source_path);
}

std::shared_ptr<const CompiledKernel> KernelCache::load(const std::string& key, const std::string& source_path) {
    const std::string file = read_file(folder_ / key).value_or("");
    std::string_view rest = std::string_view(file).substr(std::min(kHashLength, file.size()));
    if (!file.starts_with(hash_of(kLayout + key + std::string(rest)))) {
        return nullptr;
    }
    Entry entry;
    for (std::size_t end = 0; (end = rest.find('\n')) > 0; rest.remove_prefix(end + 1)) {
        entry.dependencies.push_back(
            {std::string(rest.substr(kHashLength, end - kHashLength)), std::string(rest.substr(0, kHashLength))});
    }
    if (!is_current(entry.dependencies)) {
        return nullptr;
    }
    std::vector<std::string> elves;
    for (rest.remove_prefix(1); !rest.empty(); rest.remove_prefix(elves.back().size())) {
        const std::string size(rest.substr(0, rest.find('\n')));
        rest.remove_prefix(size.size() + 1);
        elves.emplace_back(rest.substr(0, std::stoul(size)));
    }
    entry.image = std::make_shared<CompiledKernel>(std::move(elves), source_path);
    return keep(key, std::move(entry));
}

std::shared_ptr<const CompiledKernel> KernelCache::store(const std::string& key, const std::string& source_path,
                                                         const std::vector<std::string>& files, ChangeTime started,
                                                         std::vector<std::string> elves) {
    Entry entry;
    std::string body;
    for (const std::string& path : files) {
        entry.dependencies.push_back({path, read_hash(path)});
        body += entry.dependencies.back().hash + path + '\n';
    }
    body += '\n';
    for (const std::string& elf : elves) {
        body += std::to_string(elf.size()) + '\n' + elf;
    }
    entry.image = std::make_shared<CompiledKernel>(std::move(elves), source_path);
    // After the hashing, so that a change between the two cannot pass.
    if (std::ranges::any_of(files, [started](const std::string& path) { return change_time(path) > started; })) {
        return entry.image;
    }
    replace_file(folder_ / key, hash_of(kLayout + key + body) + body);
    return keep(key, std::move(entry));
}

std::shared_ptr<const CompiledKernel> KernelCache::keep(const std::string& key, Entry entry) {
    std::erase_if(entry.dependencies, [this](const Dependency& file) { return file.path.starts_with(shipped_root_); });
    const std::scoped_lock lock(mutex_);
    return (entries_[key] = std::make_shared<const Entry>(std::move(entry)))->image;
}

}  // namespace tilefuse::emulator
