// The precision of each node: the network's, unless the caller has named the node.
#pragma once

#include "graph/editor.h"
#include "tilefuse/graph/network.h"

namespace tilefuse::graph {

class Precisions {
public:
    /// Throws InvalidInput for a name that is no node's origin.
    Precisions(const Editor& graph, const CompileOptions& options);

    /// A node that stands for several named ones has the finest of their precisions.
    Precision of(const Node& node) const;
    bool is_precise(const Node& node) const { return of(node) == Precision::Precise; }
    bool are_mixed() const { return !options_.node_precisions.empty(); }

    /// What a product's right operand is raised by, for the bit that its left one loses.
    double gain(const Node& node) const;

private:
    const Editor& graph_;
    const CompileOptions& options_;
};

}  // namespace tilefuse::graph
