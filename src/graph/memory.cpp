#include "graph/memory.h"

#include <algorithm>
#include <array>
#include <set>

#include "ops/common/builder.h"
#include "tilefuse/core/allocator.h"

namespace tilefuse::graph {
namespace {

constexpr std::uint32_t kKiB = 1024;
/// Programs are planned for multiples of this, so that equal layers share their plans.
constexpr std::uint32_t kBudgetStep = 32 * kKiB;

/// A tensor that a step makes, and that is no output of the network.
struct Activation {
    std::uint32_t tensor = 0;
    std::set<std::size_t> steps = {};  ///< that make it and read it
    std::uint32_t l1_bytes = 0;        ///< of each core, if it were there
    MemoryConfig l1 = kL1;
    bool is_in_l1 = false;

    /// A small tensor still saves DRAM's latency.
    double merit() const {
        constexpr double kLatencyBytes = 8 * kKiB;
        return static_cast<double>(steps.size()) * (1 + kLatencyBytes / l1_bytes) /
               static_cast<double>(*steps.rbegin() - *steps.begin() + 1);
    }
};

class Placement {
public:
    Placement(LoweredGraph& graph, const ops::Target& target)
        : graph_(graph),
          sequence_(graph.sequence),
          target_(target),
          made_(sequence_.steps.size()),
          ended_(sequence_.steps.size()) {
        list_activations();
    }

    MemoryPlan run() {
        std::vector<Activation*> candidates;
        for (Activation& activation : activations_) {
            activation.is_in_l1 = activation.l1_bytes <= target_.l1_bytes / 2;
            if (activation.is_in_l1) {
                candidates.push_back(&activation);
            }
        }
        set_memories();
        for (const std::uint32_t depth : depths()) {
            most_depths_.push_back(most_depth(most_depths_.size(), depth));
        }
        move(candidates, /*to_l1=*/false);
        std::ranges::stable_sort(candidates, std::greater(), &Activation::merit);
        admit(candidates);
        admit_at_a_price(candidates);
        MemoryPlan plan = finish();
        if (!plan.plans.empty() && !plan.plans.back()->fits()) {
            move(candidates, /*to_l1=*/false);
            plan = finish();
            naming_nodes(graph_.origins[plan.plans.size() - 1], [&] { plan.plans.back()->plan(); });
        }
        return plan;
    }

private:
    void list_activations() {
        std::vector<Activation> all(sequence_.tensors.size());
        for (std::size_t step = 0; step < sequence_.steps.size(); ++step) {
            for (const auto* list : {&sequence_.steps[step].inputs, &sequence_.steps[step].outputs}) {
                for (const ops::Stored& stored : *list) {
                    all[stored.tensor].tensor = stored.tensor;
                    all[stored.tensor].steps.insert(step);
                }
            }
        }
        for (const Readout& output : graph_.outputs) {
            all[output.stored.tensor].steps.clear();
        }
        for (Activation& each : all) {
            const ops::Sequence::Entry& entry = sequence_.tensors[each.tensor];
            if (!each.steps.empty() && entry.is_made_by_step() && entry.spec.layout == Layout::Tile) {
                TensorSpec spec = entry.spec;
                spec.memory = each.l1 = gains_by_shards(each) ? ops::sharded_by_rows(spec, target_.board) : kL1;
                each.l1_bytes = ops::l1_bytes_of(spec, target_.board);
                made_[*each.steps.begin()].push_back(activations_.size());
                ended_[*each.steps.rbegin()].push_back(activations_.size());
                activations_.push_back(each);
            }
        }
    }

    /// Whether it has a few tile rows for each core, and a step gains where none loses.
    bool gains_by_shards(const Activation& activation) const {
        using enum ops::Sequence::Shards;
        const auto grid = sequence_.tensors[activation.tensor].spec.page_grid();
        bool gains = false;
        if (grid[0] < 2 * target_.board.core_count()) {
            return false;
        }
        for (const std::size_t index : activation.steps) {
            const ops::Sequence::Step& step = sequence_.steps[index];
            for (const auto& [list, shards] :
                 {std::pair(&step.inputs, step.input_shards), std::pair(&step.outputs, step.output_shards)}) {
                for (const ops::Stored& stored : *list) {
                    if (stored.tensor == activation.tensor && (shards == Loses || stored.spec.page_grid() != grid)) {
                        return false;
                    }
                    gains = gains || (stored.tensor == activation.tensor && shards == Gains);
                }
            }
        }
        return gains;
    }

    static TensorSpec slot_spec(const TensorSpec& spec) {
        return {{spec.page_count(), kTileSide, kTileSide}, spec.format};
    }

    static void move(std::span<Activation* const> activations, bool to_l1) {
        for (Activation* activation : activations) {
            activation->is_in_l1 = to_l1;
        }
    }

    void set_memories() {
        for (const Activation& activation : activations_) {
            sequence_.tensors[activation.tensor].spec.memory = activation.is_in_l1 ? activation.l1 : kDram;
        }
    }

    /// For each step, how far the tensors reach down from the top of an L1 that has room for them all.
    std::vector<std::uint32_t> depths() const {
        constexpr std::uint32_t kTop = 1U << 31;
        Allocator l1(0, kTop, chip::kDramAlignment, Allocator::Direction::Downward);
        std::vector<std::optional<std::uint32_t>> addresses(activations_.size());
        std::vector<std::uint32_t> result;
        for (std::size_t step = 0; step < made_.size(); ++step) {
            for (const std::size_t index : made_[step]) {
                addresses[index] =
                    activations_[index].is_in_l1 ? l1.allocate(activations_[index].l1_bytes) : std::nullopt;
            }
            result.push_back(kTop - l1.lowest_address());
            for (const std::size_t index : ended_[step]) {
                if (addresses[index]) {
                    l1.free(*addresses[index]);
                }
            }
        }
        return result;
    }

    /// With so many bytes for its buffers.
    ops::SharedPlan plan(std::size_t index, std::uint32_t bytes) const {
        const ops::Sequence::Step& step = sequence_.steps[index];
        ops::Target own = target_;
        own.l1_bytes = bytes;
        // A planner counts its outputs.
        for (const ops::Stored& output : step.outputs) {
            own.l1_bytes += ops::l1_bytes_of(sequence_.spec_of(output), target_.board);
        }
        ops::SharedPlan planned;
        naming_nodes(graph_.origins[index], [&] { planned = sequence_.plan(step, own); });
        return planned;
    }

    /// How much a step can leave to tensors and stay nearly as fast. That is not worth finding out if little is
    /// `wanted`.
    std::uint32_t most_depth(std::size_t step, std::uint32_t wanted) const {
        constexpr double kMostSlowdown = 1.1;
        constexpr std::array kBudgets{128 * kKiB, 256 * kKiB, 384 * kKiB, 512 * kKiB, 704 * kKiB, 896 * kKiB};
        const std::uint32_t slight = target_.l1_bytes / 5;
        if (wanted <= slight) {
            return slight;
        }
        const double cycles = kMostSlowdown * plan(step, target_.l1_bytes)->estimated_cycles();
        const auto enough = std::ranges::partition_point(kBudgets, [&](std::uint32_t budget) {
            return budget < target_.l1_bytes && plan(step, budget)->estimated_cycles() > cycles;
        });
        return enough != kBudgets.end() && *enough < target_.l1_bytes ? target_.l1_bytes - *enough : slight;
    }

    /// Moves each to L1 if there is room for it beside those before it.
    void admit(std::span<Activation* const> candidates) {
        move(candidates, /*to_l1=*/true);
        if (std::ranges::equal(depths(), most_depths_, std::less_equal())) {
            return;
        }
        move(candidates, /*to_l1=*/false);
        if (candidates.size() > 1) {
            admit(candidates.first(candidates.size() / 2));
            admit(candidates.subspan(candidates.size() / 2));
        }
    }

    std::uint32_t budget_at(std::uint32_t depth) const {
        const std::uint32_t room = target_.l1_bytes - std::min(depth, target_.l1_bytes);
        return depth == 0 ? room : room - room % kBudgetStep;
    }

    /// Moves each of the others to L1 if its own steps gain more than the steps lose that it crowds.
    void admit_at_a_price(std::span<Activation* const> candidates) {
        if (std::ranges::all_of(candidates, &Activation::is_in_l1)) {
            return;
        }
        set_memories();
        std::vector<ops::SharedPlan> plans;
        for (const std::uint32_t depth : depths()) {
            if (!plans.emplace_back(plan(plans.size(), budget_at(depth)))->fits()) {
                return;
            }
        }
        for (Activation* activation : candidates) {
            if (!std::exchange(activation->is_in_l1, true)) {
                set_memories();
                activation->is_in_l1 = improve(plans, *activation);
            }
        }
    }

    /// Returns whether the plans are faster with that one more in L1, and then changes them.
    bool improve(std::vector<ops::SharedPlan>& plans, const Activation& admitted) const {
        const std::vector<std::uint32_t> reaches = depths();
        std::vector<ops::SharedPlan> next = plans;
        double gain = 0;
        const auto plan_anew = [&](std::size_t step) {
            next[step] = plan(step, budget_at(reaches[step]));
            gain += plans[step]->estimated_cycles() - next[step]->estimated_cycles();
        };
        std::ranges::for_each(admitted.steps, plan_anew);
        for (std::size_t step = 0; gain > 0 && step < plans.size(); ++step) {
            if (ops::buffer_bytes_of(next[step]->plan()) > budget_at(reaches[step])) {
                plan_anew(step);
            }
        }
        if (gain > 0) {
            plans = std::move(next);
        }
        return gain > 0;
    }

    /// Its plans end with the first that does not fit, if any.
    MemoryPlan finish() {
        set_memories();
        MemoryPlan result{.slot_of = std::vector<std::optional<std::size_t>>(sequence_.tensors.size())};
        std::vector<std::size_t> free_slots;
        for (const std::uint32_t depth : depths()) {
            const std::size_t step = result.plans.size();
            const ops::Planned& planned = *result.plans.emplace_back(plan(step, budget_at(depth)));
            if (!planned.fits()) {
                break;
            }
            result.l1_bytes = std::max(result.l1_bytes, depth + ops::buffer_bytes_of(planned.plan()));
            for (const std::size_t index : made_[step]) {
                if (const Activation& made = activations_[index]; !made.is_in_l1) {
                    result.slot_of[made.tensor] =
                        take_slot(result.slots, free_slots, slot_spec(sequence_.tensors[made.tensor].spec));
                }
            }
            std::vector<std::uint32_t>& freed = result.freed.emplace_back();
            for (const std::size_t index : ended_[step]) {
                const Activation& ended = activations_[index];
                ended.is_in_l1 ? freed.push_back(ended.tensor) : free_slots.push_back(*result.slot_of[ended.tensor]);
            }
        }
        return result;
    }

    /// The smallest free slot that is large enough; or else the largest, grown; or else a new one.
    static std::size_t take_slot(std::vector<TensorSpec>& slots, std::vector<std::size_t>& free,
                                 const TensorSpec& wanted) {
        const auto best = std::ranges::min_element(free, {}, [&](std::size_t slot) {
            const std::int64_t spare = std::int64_t{slots[slot].page_count()} - wanted.page_count();
            return std::tuple(slots[slot].format != wanted.format, spare < 0, std::abs(spare));
        });
        if (best == free.end() || slots[*best].format != wanted.format) {
            slots.push_back(wanted);
            return slots.size() - 1;
        }
        const std::size_t slot = *best;
        free.erase(best);
        slots[slot].shape.front() = std::max(slots[slot].shape.front(), wanted.shape.front());
        return slot;
    }

    const LoweredGraph& graph_;
    ops::Sequence& sequence_;
    const ops::Target& target_;
    std::vector<Activation> activations_;
    // By step: the activations that it makes and those that it is the last to use, and how far they may reach.
    std::vector<std::vector<std::size_t>> made_;
    std::vector<std::vector<std::size_t>> ended_;
    std::vector<std::uint32_t> most_depths_;
};

}  // namespace

MemoryPlan plan_memory(LoweredGraph& graph, const ops::Target& target) { return Placement(graph, target).run(); }

}  // namespace tilefuse::graph
