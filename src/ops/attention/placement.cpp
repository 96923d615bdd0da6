#include "ops/attention/placement.h"

#include <algorithm>

#include "ops/common/senders.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

Sharers alone(CoreCoord core) { return {{core.x, core.y, 1, 1}, core.x, core.y}; }

}  // namespace

AttentionPlacement::AttentionPlacement(const AttentionSizes& sizes, const AttentionTiling& tiling, const Board& board)
    : tiling_(tiling),
      board_(board),
      rounds_(sizes.matrices() * tiling.head_rounds),
      groups_across_(board.grid.x / tiling.group.x) {
    for (std::uint32_t index = 0; index < board.core_count(); ++index) {
        work_.push_back(own_work(board.core_at(index)));
    }
    if (tiling.assistance.clients > 0) {
        pair_up(tiling, board, work_);
    }
}

CoreRangeSet AttentionPlacement::cores() const {
    CoreCoord last;
    for (std::uint32_t index = 0; index < work_.size(); ++index) {
        if (work_[index].rounds.count > 0 || work_[index].is_assistant()) {
            const CoreCoord core = board_.core_at(index);
            last = {std::max(last.x, core.x), std::max(last.y, core.y)};
        }
    }
    return {{{0, 0}, last}};
}

// As far as is safe, senders lie along diagonals, so that their reads share few links.
Work AttentionPlacement::own_work(CoreCoord core) const {
    const CoreCoord size = tiling_.group;
    const CoreCoord place{core.x / size.x, core.y / size.y};
    const std::uint32_t number = place.y * groups_across_ + place.x;
    if (place.x >= groups_across_ || number >= tiling_.groups) {
        return {.group = alone(core), .mask = alone(core)};
    }
    const contract::Rectangle group{place.x * size.x, place.y * size.y, size.x, size.y};
    const std::uint32_t member = (core.y - group.y) * size.x + core.x - group.x;
    const contract::Span run = contract::share_of(rounds_, tiling_.groups, number);
    const std::uint32_t later = rounds_to_put_off(run);
    const Neighbours neighbours{.beside = groups_across_ > 1 && tiling_.groups > 1,
                                .above_or_below = tiling_.groups > groups_across_};
    const CoreCoord sender =
        safe_sender(group, kReaderConfig.noc, neighbours, {group.x + place.y % size.x, group.y + place.x % size.y});
    return {.rounds = {run.first + later, run.count - later},
            .later_rounds = {run.first, later},
            .member = member,
            .group = {group, sender.x, sender.y},
            .mask = mask_sharers(core, member)};
}

// At the start all groups wait for memory. A short first pass would soon have to wait again, so it goes last.
std::uint32_t AttentionPlacement::rounds_to_put_off(contract::Span run) const {
    const std::uint32_t in_first_head = round_up(run.first, tiling_.head_rounds) - run.first;
    return 2 * in_first_head < run.count ? in_first_head : 0;
}

// Each row or column of the grid has one set of sharers, so any of them may send.
Sharers AttentionPlacement::mask_sharers(CoreCoord core, std::uint32_t member) const {
    const std::uint32_t sender = (member + 1) % tiling_.groups;
    if (!tiling_.shares_mask) {
        return alone(core);
    }
    if (groups_across_ == 1) {
        return {{core.x, 0, 1, tiling_.groups}, core.x, sender};
    }
    return {{0, core.y, tiling_.groups, 1}, sender, core.y};
}

}  // namespace tilefuse::ops
