#include "check/memory/access_map.h"

#include <algorithm>

namespace tilefuse::check {
namespace {

void apply(AccessMap::State& state, const Access& access) {
    if (!access.is_shared()) {
        state.write = access;
        state.shared.clear();
        state.has_atomics = false;
        return;
    }
    state.has_atomics |= access.kind == AccessKind::AtomicTarget;
    const auto outlasted =
        std::ranges::find_if(state.shared, [&access](const Access& other) { return access.ends_after(other); });
    (outlasted == state.shared.end() ? state.shared.emplace_back() : *outlasted) = access;
}

}  // namespace

AccessMap::Stretches::iterator AccessMap::insert_before(Stretches::iterator next, std::uint32_t end,
                                                        const Stretch& stretch) {
    if (spare_.empty()) {
        const State& state = stretch.state;
        return stretches_.emplace_hint(
            next, end,
            Stretch{stretch.begin, {state.write, {state.shared, stretches_.get_allocator()}, state.has_atomics}});
    }
    Stretches::node_type node = std::move(spare_.back());
    spare_.pop_back();
    node.key() = end;
    node.mapped() = stretch;
    return stretches_.insert(next, std::move(node));
}

AccessMap::Stretches::iterator AccessMap::split(Stretches::iterator stretch, std::uint32_t address) {
    if (stretch->second.begin >= address || stretch->first <= address) {
        return stretch;
    }
    const auto before = insert_before(stretch, address, stretch->second);
    stretch->second.begin = address;
    return before;
}

void AccessMap::merge_into(Stretches::iterator stretch) {
    if (stretch == stretches_.begin() || stretch == stretches_.end()) {
        return;
    }
    const auto before = std::prev(stretch);
    if (before->first == stretch->second.begin && before->second.state == stretch->second.state) {
        stretch->second.begin = before->second.begin;
        spare_.push_back(stretches_.extract(before));
    }
}

void AccessMap::record_from(Stretches::iterator stretch, std::uint32_t begin, std::uint32_t end, const Access& access) {
    if (stretch != stretches_.end()) {
        split(stretch, begin);
    }
    for (std::uint32_t done = begin; done < end; done = (stretch++)->first) {
        if (stretch == stretches_.end() || stretch->second.begin > done) {
            const std::uint32_t gap_end = stretch == stretches_.end() ? end : std::min(end, stretch->second.begin);
            stretch = insert_before(stretch, gap_end, Stretch{done, {}});
        } else {
            stretch = split(stretch, end);
        }
        apply(stretch->second.state, access);
        merge_into(stretch);
    }
    merge_into(stretch);
    last_end_ = end;
    following_ = stretch;
}

}  // namespace tilefuse::check
