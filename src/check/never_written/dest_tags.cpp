#include "check/never_written/dest_tags.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace tilefuse::check {

using emulator::Route;
using emulator::TileAction;
using emulator::TileEvent;
using emulator::TileInput;

void DestTags::Slot::add(const TileTags& more, const Origin& from) {
    for (std::uint32_t row = 0; row < kTileSide; ++row) {
        tags[row] |= more[row];
        if (more[row] != 0 && !origin) {
            origin = from;
        }
    }
}

std::optional<Origin> DestTags::apply(Site site, const TileEvent& event, ByteTags& l1, const FindOrigin& origin_at) {
    const std::uint32_t results = ((1U << (event.rows * event.columns)) - 1) << event.slot;
    if (event.run != nullptr) {
        store(site, *event.run);
    } else if (event.action == TileAction::Release) {
        written_ &= ~results;
        for (Slot& slot : std::span(slots_).subspan(event.slot, event.columns)) {
            if (slot.origin) {
                slot = {};
            }
        }
    } else if (event.action == TileAction::Pack) {
        Slot packed = contribution(site, event, event.inputs().front(), 0, l1, origin_at);
        const TileTags mask = packed.origin ? region_of(event) : TileTags{};
        std::ranges::transform(packed.tags, mask, packed.tags.begin(), std::bit_and());
        if (event.accumulates && !packed.origin && l1.any(event.packed.address, extent_of(event.packed))) {
            Origin added_to = origin_at(event.packed.address);
            added_to.memory = added_to.site.pc == site.pc && added_to.memory == Origin::Memory::AtPlace
                                  ? Origin::Memory::AddedTo
                                  : added_to.memory;
            return added_to;
        }
        write_tile_tags(l1, event.packed, packed.origin ? &packed.tags : nullptr, event.accumulates);
        return packed.origin;
    } else if (event.action >= TileAction::Copy) {
        if (!is_clean(event, l1)) {
            compute(site, event, l1, origin_at);
        }
        written_ |= results;
    }
    return std::nullopt;
}

const TileTags* DestTags::load(std::uint32_t slot) {
    static constexpr TileTags kWhole = [] {
        TileTags tags{};
        tags.fill(~0U);
        return tags;
    }();
    if ((written_ >> slot & 1U) == 0) {
        loaded_.reset();
        return &kWhole;
    }
    const Slot& source = slots_.at(slot);
    loaded_ = source.origin ? source.origin : loaded_;
    return source.origin ? &source.tags : nullptr;
}

void DestTags::store(Site site, const emulator::SfpuRun& run) {
    for (std::uint32_t index = 0; index < slots_.size() && run.writes != nullptr; ++index) {
        if ((run.written_slots >> index & 1U) == 0) {
            continue;
        }
        const emulator::SfpuRun::Write& write = (*run.writes)[index];
        Slot kept = std::exchange(slots_[index], {});
        for (std::uint32_t row = 0; row < kTileSide; ++row) {
            kept.tags[row] &= ~write.elements[row];
        }
        if (kept.origin) {
            slots_[index].add(kept.tags, *kept.origin);
        }
        slots_[index].add(write.tags, loaded_.value_or(Origin{site, {}, Origin::Memory::Dest}));
    }
    written_ |= run.written_slots;
}

bool DestTags::is_clean(const TileEvent& event, const ByteTags& l1) const {
    for (const TileInput& input : event.inputs()) {
        for (std::uint32_t tile = 0; tile < input.tiles; ++tile) {
            if (input.route == Route::FromDest
                    ? (written_ >> (input.slot + tile) & 1U) == 0
                    : l1.any(input.l1.address + tile * input.l1.tile_stride, extent_of(input.l1))) {
                return false;
            }
        }
    }
    return std::ranges::none_of(slots_, [](const Slot& slot) { return slot.origin.has_value(); });
}

DestTags::Slot DestTags::contribution(Site site, const TileEvent& event, const TileInput& input, std::uint32_t tile,
                                      const ByteTags& l1, const FindOrigin& origin_at) const {
    Slot result;
    if (input.route == Route::FromDest) {
        if (const std::uint32_t index = input.slot + tile; (written_ >> index & 1U) == 0) {
            TileTags whole;
            whole.fill(~0U);
            result.add(spread(whole, input.reach, event), {site, {}, Origin::Memory::Dest});
        } else if (const Slot& slot = slots_.at(index); slot.origin) {
            result.add(spread(slot.tags, input.reach, event), *slot.origin);
        }
    } else if (TileTags tags; read_tile_tags(l1, input.l1, tile, tags)) {
        result.add(spread(tags, input.reach, event), origin_at(input.l1.address + tile * input.l1.tile_stride));
    }
    return result;
}

void DestTags::compute(Site site, const TileEvent& event, const ByteTags& l1, const FindOrigin& origin_at) {
    std::vector<Slot> results(std::size_t{event.rows} * event.columns);
    for (std::size_t operand = 0; operand < event.input_count; ++operand) {
        const TileInput& input = event.inputs()[operand];
        for (std::uint32_t tile = 0; tile < input.tiles; ++tile) {
            const Slot part = contribution(site, event, input, tile, l1, origin_at);
            for (std::uint32_t i = 0; part.origin && i < results.size(); ++i) {
                if (event.action != TileAction::Matmul ||
                    tile == (operand == 0 ? i / event.columns : i % event.columns)) {
                    results[i].add(part.tags, *part.origin);
                }
            }
        }
    }
    const TileTags written = region_of(event);
    for (std::size_t i = 0; i < results.size(); ++i) {
        Slot& slot = slots_.at(event.slot + i);
        Slot kept = std::exchange(slot, {});
        for (std::uint32_t row = 0; row < kTileSide; ++row) {
            kept.tags[row] &= event.accumulates ? ~0U : ~written[row];
            results[i].tags[row] &= written[row];
        }
        for (const Slot* part : {&kept, &results[i]}) {
            if (part->origin) {
                slot.add(part->tags, *part->origin);
            }
        }
    }
}

}  // namespace tilefuse::check
