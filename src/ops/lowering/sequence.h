// Programs in order and the tensors between them, before any is planned or placed.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ops/common/plan_cache.h"
#include "ops/lowering/view.h"

namespace tilefuse::ops {

/// One of a sequence's tensors, as a program sees it: the shape may be another that has the same pages.
struct Stored {
    std::uint32_t tensor = 0;
    TensorSpec spec;
};

struct Sequence {
    using Specs = std::vector<TensorSpec>;
    /// The specs are the step's own, with the memory that has been chosen for them.
    using Planner = std::function<SharedPlan(const Specs& inputs, const Specs& outputs, const Target& target)>;

    /// It is made by a step, unless one of the last two is set.
    struct Entry {
        TensorSpec spec;
        /// Puts a constant on the backend.
        std::function<Tensor(Backend&)> upload = {};
        /// The number of the input that it is.
        std::optional<std::uint32_t> input = std::nullopt;
        /// For an input that comes from the host: from the caller's array, one after the other, to what is stored.
        std::vector<View> views = {};

        bool is_made_by_step() const { return !upload && !input; }
    };

    /// How a step fares if each core holds a run of a tensor's rows, in place of pages from all over it.
    enum class Shards : std::uint8_t {
        Loses,  ///< its cores would all turn to the same few at once
        Bears,
        Gains  ///< each of its cores works on just those rows
    };

    struct Step {
        std::vector<Stored> inputs;
        std::vector<Stored> outputs;
        Planner planner;
        Shards input_shards = Shards::Loses;
        Shards output_shards = Shards::Loses;
    };

    /// With the memory that the tensor has now.
    TensorSpec spec_of(const Stored& stored) const;
    SharedPlan plan(const Step& step, const Target& target) const;

    std::vector<Entry> tensors;
    std::vector<Step> steps;
};

}  // namespace tilefuse::ops
