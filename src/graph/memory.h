// Where every tensor of a sequence lives, decided before anything runs.
//
// Tensors that are never alive together share a slot: one allocation of as many tiles as the largest of them. A backend
// places its allocations itself, so slots, unlike offsets into one arena, hold on any allocator.
#pragma once

#include "graph/lower.h"

namespace tilefuse::graph {

struct MemoryPlan {
    std::vector<TensorSpec> slots;
    /// For each tensor of the sequence. Inputs, outputs and constants have none: they are allocations of their own.
    std::vector<std::optional<std::size_t>> slot_of;
    /// For each step. All fit beside the slots in L1.
    std::vector<ops::SharedPlan> plans;
};

/// Sets the memory of the sequence's tensors. Activations go to L1 up to a budget, or all to DRAM if a program would
/// then have no room.
MemoryPlan plan_memory(LoweredGraph& graph, const ops::Target& target);

}  // namespace tilefuse::graph
