#include "graph/lower.h"

#include <algorithm>
#include <map>
#include <set>

#include "graph/passes/passes.h"
#include "ops/elementwise/plan.h"
#include "tilefuse/core/error.h"

namespace tilefuse::graph {
namespace {

using ops::Operand;

ops::Arithmetic arithmetic_of(Precision precision) {
    if (precision == Precision::Precise) {
        return {DataFormat::Float32, ops::Precision::Block};
    }
    return {DataFormat::Float16_b, precision == Precision::Fast ? ops::Precision::Bfp8 : ops::Precision::Bf16};
}

class GraphLowering {
public:
    GraphLowering(const Editor& graph, const Precisions& precisions, Precision precision, const ops::Target& target)
        : graph_(graph), precisions_(precisions), lowering_(target, arithmetic_of(precision)) {
        for (std::uint32_t number = 0; number < graph.inputs.size(); ++number) {
            const Editor::Port& port = graph.inputs[number];
            stays_on_device_ = stays_on_device_ || port.device_spec;
            const ops::Lowering::Making making(lowering_, format_of(port.value));
            operands_.emplace(port.value, port.device_spec ? lowering_.device_input(number, *port.device_spec)
                                                           : lowering_.host_input(number, graph.shape(port.value)));
        }
    }

    LoweredGraph run() && {
        for (const Node* node : graph_.in_order()) {
            naming_nodes(node->origins, [&] { add(*node); });
        }
        for (const Editor::Port& output : graph_.outputs) {
            add_output(output);
        }
        for (std::vector<std::string>& origins : result_.origins) {
            std::set<std::string> seen;
            std::erase_if(origins, [&](const std::string& origin) { return !seen.insert(origin).second; });
        }
        result_.sequence = std::move(lowering_.sequence());
        return std::move(result_);
    }

private:
    DataFormat format_of(Value value) const {
        return graph_[value].type == ElementType::Integer ? DataFormat::Float32 : lowering_.arithmetic().activations;
    }

    const Operand& operand_of(Value value) {
        if (!operands_.contains(value)) {
            const ops::Lowering::Making making(lowering_, format_of(value));
            operands_.emplace(value, lowering_.constant(*graph_[value].constant));
        }
        return operands_.at(value);
    }

    /// Where precisions meet, an operand gets the node's format. Views keep theirs, element-wise programs read any, and
    /// a grid is the better for all its bits.
    Operand operand_for(const Node& node, std::size_t index) {
        const Value value = node.operand(index);
        const Operand& x = operand_of(value);
        const ops::Definition& definition = ops::definition_of(node.operation);
        const bool takes_any = (definition.typing == ops::Typing::Moves && node.operands.size() == 1) ||
                               (definition.formula && lowering_.storage_of(x)) ||
                               (node.operation == "grid_sample" && index == 1);
        if (!precisions_.are_mixed() || takes_any || lowering_.format_of(x) == format_of(value)) {
            return x;
        }
        if (!converted_.contains(value)) {
            converted_.emplace(value, ops::converted(lowering_, x, format_of(value)));
        }
        return converted_.at(value);
    }

    /// Names the steps that have been added since the last call. Returns whether there are any.
    bool name_new_steps(const std::vector<std::string>& origins) {
        const std::vector<ops::Sequence::Step>& steps = lowering_.sequence().steps;
        const std::size_t first = result_.origins.size();
        for (std::size_t step = first; step < steps.size(); ++step) {
            for (const ops::Stored& output : steps[step].outputs) {
                step_of_[output.tensor] = step;
            }
        }
        result_.origins.resize(steps.size(), origins);
        result_.labelled.resize(steps.size());
        return steps.size() > first;
    }

    std::optional<std::size_t> step_behind(const Operand& x) const {
        const std::optional<ops::Stored> stored = lowering_.storage_of(x);
        const auto found = stored ? step_of_.find(stored->tensor) : step_of_.end();
        return found != step_of_.end() ? std::optional(found->second) : std::nullopt;
    }

    /// A node that only changes a view counts towards the program that made the elements, or else the first to read
    /// them.
    void add(const Node& node) {
        std::vector<std::optional<Operand>> operands;
        std::vector<std::string> origins;
        lowering_.set_arithmetic(arithmetic_of(precisions_.of(node)));
        for (const MaybeValue& value : node.operands) {
            operands.push_back(value ? std::optional(operand_for(node, operands.size())) : std::nullopt);
            if (value) {
                std::ranges::move(std::exchange(unclaimed_[*value], {}), std::back_inserter(origins));
            }
        }
        origins.insert(origins.end(), node.origins.begin(), node.origins.end());
        const ops::Lowering::Making making(lowering_, format_of(node.result()));
        const std::vector<Operand> results =
            ops::definition_of(node.operation).lower(lowering_, operands, graph_.use_of(node));
        const bool has_steps = name_new_steps(origins);
        for (std::size_t index = 0; index < results.size(); ++index) {
            const Value value = node.results[index];
            const std::optional<std::size_t> step = step_behind(results[index]);
            operands_.emplace(value, results[index]);
            if (!has_steps) {
                std::vector<std::string>& heir = step ? result_.origins[*step] : unclaimed_[value];
                heir.insert(heir.end(), origins.begin(), origins.end());
            }
            // A program whose own result has lost its label may still have one on a view of it.
            if (step && !graph_[value].label.empty() && (has_steps || result_.labelled[*step].empty())) {
                result_.labelled[*step].push_back(
                    {graph_[value].label, *lowering_.storage_of(results[index]), results[index].view});
            }
        }
    }

    /// The host only ever changes the order of the axes of what a program has made.
    void add_output(const Editor::Port& port) {
        Operand x = operand_of(port.value);
        const std::optional<ops::Stored> stored = lowering_.storage_of(x);
        const bool is_made = step_behind(x).has_value();
        if (stays_on_device_) {
            x = lowering_.result(is_made ? lowering_.place(x) : lowering_.copy(x, ops::Arrangement::natural(x.rank())));
        } else if (!is_made || !x.view.is_permutation_of(stored->spec.element_count())) {
            const ops::Arrangement arrangement = lowering_.arrangement_of(x);
            x = lowering_.result(is_made ? lowering_.place(x, arrangement) : lowering_.copy(x, arrangement), x.shape(),
                                 arrangement);
        }
        std::vector<std::string> origins = unclaimed_[port.value];
        if (const Node* node = graph_[port.value].producer) {
            origins.insert(origins.end(), node->origins.begin(), node->origins.end());
        }
        name_new_steps(origins);
        result_.outputs.push_back({port.name, *lowering_.storage_of(x), x.view});
    }

    const Editor& graph_;
    const Precisions& precisions_;
    ops::Lowering lowering_;
    bool stays_on_device_ = false;
    std::map<Value, Operand> operands_;
    std::map<Value, Operand> converted_;  // to the other of the two formats
    std::map<Value, std::vector<std::string>> unclaimed_;
    std::map<std::uint32_t, std::size_t> step_of_;  // by tensor
    LoweredGraph result_;
};

}  // namespace

void naming_nodes(const std::vector<std::string>& origins, const std::function<void()>& action) {
    try {
        action();
    } catch (const InvalidInput& error) {
        if (origins.empty()) {
            throw;
        }
        throw InvalidInput(fmt::format("node {}: {}", origins.front(), error.what()));
    }
}

LoweredGraph lower(Editor& graph, const CompileOptions& options, const ops::Target& target) {
    const Precisions precisions(graph, options);
    graph.prune();
    tabulate(graph);
    simplify(graph);
    recognise(graph);
    fold(graph, precisions);
    narrow_heads(graph, precisions);
    graph.for_each("conv2d", convolve_before_enlarging);
    graph.for_each("conv2d", [&](Editor& /*graph*/, const Node& conv) { ingest_image(graph, conv, precisions); });
    choose_arithmetic(graph, precisions);
    fuse(graph, precisions, target.board);
    graph.prune();
    choose_planes(graph);
    return GraphLowering(graph, precisions, options.precision, target).run();
}

}  // namespace tilefuse::graph
