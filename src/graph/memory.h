// Where every tensor of a sequence lives, decided before anything runs.
//
// A tensor in L1 is allocated for the step that makes it and freed after its last use, so each program has whatever the
// tensors around it leave. In DRAM, tensors that are never alive together share a slot: one allocation of as many tiles
// as the largest of them, which is held between runs.
#pragma once

#include "graph/lower.h"

namespace tilefuse::graph {

struct MemoryPlan {
    std::vector<TensorSpec> slots;
    /// For each tensor of the sequence. Inputs, outputs and constants have none: they are allocations of their own.
    std::vector<std::optional<std::size_t>> slot_of;
    /// For each step: the tensors in L1 that it is the last to use.
    std::vector<std::vector<std::uint32_t>> freed;
    /// For each step. It fits below the tensors in L1, if those are allocated from the top, each in the first gap.
    std::vector<ops::SharedPlan> plans;
    /// The most that any step needs of each core.
    std::uint32_t l1_bytes = 0;
};

/// Sets the memory of the sequence's tensors. Activations go to L1 as long as that slows no program down, those first
/// that are used most often for the time that they stay.
MemoryPlan plan_memory(LoweredGraph& graph, const ops::Target& target);

}  // namespace tilefuse::graph
