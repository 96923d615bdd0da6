#include "graph/precisions.h"

#include <algorithm>
#include <set>

namespace tilefuse::graph {
namespace {

/// HiFi2 drops the last bit of a bf16 left operand, which shrinks it by this much on average: half a unit of 2^-7, over
/// mantissas spread evenly in their logarithm.
constexpr double kDroppedBitGain = 1.0028;

/// A pass that rebuilds a node behind such views leaves the node's origins with the last of them.
bool is_view(const Node& node) {
    return node.operation == "reshape" || node.operation == "permute" || node.operation == "index_select";
}

Precision finer(Precision a, Precision b) { return a == Precision::Precise || b == Precision::Fast ? a : b; }

}  // namespace

Precisions::Precisions(const Editor& graph, const CompileOptions& options) : graph_(graph), options_(options) {
    std::set<std::string_view> origins;
    for (const Node* node : are_mixed() ? graph.in_order() : std::vector<const Node*>()) {
        origins.insert(node->origins.begin(), node->origins.end());
    }
    for (const auto& [name, precision] : options.node_precisions) {
        ops::Checks("network").that(origins.contains(name), "a precision is set for {}, but no node has that name",
                                    name);
    }
}

Precision Precisions::of(const Node& node) const {
    if (!are_mixed()) {
        return options_.precision;
    }
    const Node* maker = &node;
    while (is_view(*maker) && graph_[maker->operand(0)].producer != nullptr) {
        maker = graph_[maker->operand(0)].producer;
    }
    std::optional<Precision> finest;
    for (std::vector pending{maker}; !pending.empty();) {
        const Node* next = pending.back();
        pending.pop_back();
        for (const std::string& origin : next->origins) {
            if (const auto named = options_.node_precisions.find(origin); named != options_.node_precisions.end()) {
                finest = finer(named->second, finest.value_or(named->second));
            }
        }
        for (const Value result : next->results) {
            std::ranges::copy_if(graph_[result].users, std::back_inserter(pending),
                                 [](const Node* user) { return is_view(*user); });
        }
    }
    return finest.value_or(options_.precision);
}

double Precisions::gain(const Node& node) const {
    return options_.truncation_gain && !is_precise(node) ? kDroppedBitGain : 1;
}

}  // namespace tilefuse::graph
