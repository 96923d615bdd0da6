// From a graph to a sequence of programs.
#pragma once

#include "graph/editor.h"
#include "tilefuse/graph/network.h"

namespace tilefuse::graph {

/// A value as the host reads it: the elements of a stored tensor, in the view's order.
struct Readout {
    std::string name;
    ops::Stored stored;
    ops::View view;
};

struct LoweredGraph {
    ops::Sequence sequence;
    std::vector<Readout> outputs;
    // For each step.
    std::vector<std::vector<std::string>> origins;
    std::vector<std::vector<Readout>> labelled;
};

/// Runs the passes first. An output that is not for the host lies as ttnn would have it.
LoweredGraph lower(Editor& graph, const CompileOptions& options, const ops::Target& target);

/// Throws an InvalidInput of `action` again, with the nodes that it is about.
void naming_nodes(const std::vector<std::string>& origins, const std::function<void()>& action);

}  // namespace tilefuse::graph
