#include "check/finding_log.h"

#include <algorithm>
#include <set>

namespace tilefuse::check {
namespace {

bool same_line(const Location& one, const Location& other) { return one.line == other.line && one.file == other.file; }

/// The call in the kernel's own file through which a line of some header was reached, if it is another line.
void add_caller(const LaunchInfo& launch, Site site, std::vector<Location>& locations) {
    const emulator::KernelSymbols& symbols = *launch.symbols[site.kernel(launch)];
    const std::vector<Location> frames = symbols.frames_at(site.pc);
    if (frames.size() > 1) {
        const auto own = std::find_if(frames.begin() + 1, frames.end() - 1, [&](const Location& frame) {
            return frame.file == symbols.source_path() && frames.front().file != frame.file;
        });
        Location& caller = locations.emplace_back(locate(launch, {site, "called from here"}));
        caller.file = own->file;
        caller.line = own->line;
    }
}

}  // namespace

Location locate(const LaunchInfo& launch, const Role& role) {
    Location location = launch.locate(role.site.core, role.site.processor(), role.site.pc);
    location.label = role.label;
    if (role.site.unit >= Unit::Unpack && emulator::thread_at(role.site.pc) == emulator::ComputeThread::All) {
        constexpr std::array kThreads{"unpack", "pack", "math"};
        location.processor = std::string("compute ") + kThreads.at(static_cast<std::size_t>(role.site.unit) -
                                                                   static_cast<std::size_t>(Unit::Unpack));
    }
    return location;
}

bool same_cause(const Finding& one, const Finding& other) {
    return one.kind == other.kind && std::ranges::is_permutation(one.locations, other.locations, same_line);
}

FindingLog::Key FindingLog::key_of(const Kind& kind, std::initializer_list<Role> roles) const {
    const auto instruction = [this](Site site) { return std::uint64_t{site.kernel(launch_)} << 32 | site.pc; };
    return {&kind, instruction(roles.begin()->site), instruction(std::prev(roles.end())->site)};
}

void FindingLog::add(const FindingLog& other) {
    for (std::size_t core = 0; core < lists_.size(); ++core) {
        const std::size_t own = lists_[core].size();
        for (auto [key, entry] : other.lists_[core]) {
            entry.sequence += own;
            lists_[core].try_emplace(key, std::move(entry));
        }
    }
}

Finding FindingLog::resolve(const Entry& entry) const {
    Finding finding{.kind = std::string(entry.kind->name),
                    .severity = entry.kind->severity,
                    .message = entry.message,
                    .fix = std::string(entry.kind->fix),
                    .program = name_of(launch_.program)};
    for (const Role& role : entry.roles) {
        finding.locations.push_back(locate(launch_, role));
    }
    for (const Role& role : entry.roles) {
        add_caller(launch_, role.site, finding.locations);
    }
    return finding;
}

std::vector<Finding> FindingLog::findings() const {
    struct Occurrence {
        std::tuple<std::uint64_t, std::size_t, std::size_t> when;
        const Key* key;
        const Entry* entry;
    };
    std::vector<Occurrence> all;
    for (std::size_t core = 0; core < lists_.size(); ++core) {
        for (const auto& [key, entry] : lists_[core]) {
            all.push_back({{entry.round, core, entry.sequence}, &key, &entry});
        }
    }
    std::ranges::sort(all, {}, &Occurrence::when);

    // Unrolled loops and kernels built with other arguments put one line at many instructions.
    std::vector<Finding> findings;
    std::vector<std::set<std::uint32_t>> cores;
    std::map<Key, std::size_t> index_of;
    for (const Occurrence& occurrence : all) {
        const auto [known, is_new] = index_of.try_emplace(*occurrence.key);
        if (is_new) {
            Finding finding = resolve(*occurrence.entry);
            known->second =
                std::ranges::find_if(findings, [&](const Finding& other) { return same_cause(finding, other); }) -
                findings.begin();
            if (known->second == findings.size()) {
                findings.push_back(std::move(finding));
                cores.emplace_back();
            }
        }
        cores[known->second].insert(occurrence.entry->roles.front().site.core);
        findings[known->second].core_count = static_cast<std::uint32_t>(cores[known->second].size());
    }
    // An error at a line says all that a note there would.
    std::erase_if(findings, [errors = findings](const Finding& note) {
        return note.severity == Severity::Note && std::ranges::any_of(errors, [&note](const Finding& error) {
                   return error.severity == Severity::Error && same_line(error.locations[0], note.locations[0]);
               });
    });
    return findings;
}

}  // namespace tilefuse::check
