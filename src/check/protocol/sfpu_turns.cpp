#include "check/protocol/sfpu_turns.h"

namespace tilefuse::check {

SfpuTurns::SfpuTurns(const LaunchInfo& launch, FindingLog& log) : log_(log), cores_(launch.board.core_count()) {
    for (std::uint32_t core = 0; core < cores_.size(); ++core) {
        cores_[core].sections = dest_sections(launch, core);
    }
}

void SfpuTurns::take(Site site, DestStep step, const Clock& unpacked, std::uint32_t pack_time) {
    Core& core = cores_[site.core];
    switch (step.action) {
        case emulator::TileAction::Acquire:
            ++core.acquires;
            return;
        case emulator::TileAction::Commit:
            ++core.commits;
            return;
        case emulator::TileAction::Wait:
            core.has_waited = true;
            return;
        case emulator::TileAction::Release:
            ++core.releases;
            core.has_waited = false;
            return;
        default:
            break;
    }
    if (step.on_pack_thread) {
        if (core.by_math && core.by_math->sections_before >= core.releases + (core.has_waited ? 1 : 0)) {
            report(core.by_math->moment.site, {site.core, Unit::Pack, site.pc});
        }
        core.by_pack = {{{site.core, Unit::Pack, site.pc}, pack_time}, core.releases};
        return;
    }
    core.by_math = {{{site.core, Unit::Math, site.pc}}, core.commits};
    if (core.by_pack && core.by_pack->sections_before + core.sections >= core.acquires &&
        !core.by_pack->moment.is_before(unpacked)) {
        report(core.by_math->moment.site, core.by_pack->moment.site);
    }
}

void SfpuTurns::report(Site math, Site pack) {
    log_.report(kind::kSfpuRace, {{math, "on the math thread"}, {pack, "on the pack thread"}}, [] {
        return std::string(
            "race: the math and pack threads can use the SFPU at the same time, and they share its registers, so "
            "results vary from run to run");
    });
}

}  // namespace tilefuse::check
