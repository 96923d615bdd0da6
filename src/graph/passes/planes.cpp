// An image of a few channels fills a small part of its tiles as pixels by channels, and all of them as one plane for
// each channel. Going from one to the other copies element by element, so it pays only once, and before the image
// grows.
#include <algorithm>
#include <array>
#include <set>

#include "graph/passes/passes.h"
#include "ops/elementwise/formula.h"

namespace tilefuse::graph {
namespace {

bool reads_planes(const Node& node) {
    constexpr std::array kOthers{"sum", "mean", "amax", "amin", "argmax", "argmin", "resize", "interpolate"};
    const ops::Definition& definition = ops::definition_of(node.operation);
    return definition.formula || definition.typing == ops::Typing::Moves ||
           std::ranges::count(kOthers, node.operation) > 0;
}

bool all_later_read_planes(const Editor& graph, const Node& first) {
    std::set seen{&first};
    for (std::vector pending{&first}; !pending.empty();) {
        const Node* node = pending.back();
        pending.pop_back();
        if (!reads_planes(*node)) {
            return false;
        }
        std::ranges::copy_if(graph[node->result()].users, std::back_inserter(pending),
                             [&](const Node* user) { return seen.insert(user).second; });
    }
    return true;
}

}  // namespace

void choose_planes(Editor& graph) {
    graph.for_each_node([&](Node& node) {
        if (node.operation != "resize" && node.operation != "interpolate") {
            return;
        }
        const Shape& from = graph.shape(node.operand(0));
        const Shape& to = graph.shape(node.result());
        // A reduction over more planes than a formula has operands would turn them back.
        if (to.size() == 4 && to[1] == from[1] && to[1] <= ops::kMostOperands && std::min(to[2], to[3]) >= kTileSide &&
            ops::element_count(to) > ops::element_count(from) && all_later_read_planes(graph, node)) {
            node.options["as_planes"] = true;
        }
    });
}

}  // namespace tilefuse::graph
