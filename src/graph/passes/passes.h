// The passes, in the order in which they run. Each leaves the outputs' values as they are, up to rounding.
#pragma once

#include "graph/editor.h"
#include "graph/precisions.h"

namespace tilefuse::graph {

/// Turns samples at a constant grid into tables, and leaves out those that a constant mask keeps from their sum.
void tabulate(Editor& graph);
/// Removes nodes that change nothing or repeat another, and broadcasts that an element-wise node does by itself.
void simplify(Editor& graph);
/// Finds GELU, SiLU, LayerNorm, attention, linears and padded convolutions in the pieces that exporters write.
void recognise(Editor& graph);
/// Moves constant scales and shifts into weights, and joins the linears that give attention its Q, K and V.
void fold(Editor& graph, const Precisions& precisions);
/// Where a head ends in a 1x1 convolution to a few channels with no function before it, has the convolutions that it
/// reads make just those channels.
void narrow_heads(Editor& graph, const Precisions& precisions);
/// Takes a convolution of an enlarged image on the image itself, where that gives the same.
void convolve_before_enlarging(Editor& graph, const Node& conv);
/// Has the ingest normalise a uint8 image that only this convolution reads.
void ingest_image(Editor& graph, const Node& conv, const Precisions& precisions);
/// Chooses the functions and the gains that suit the precision, and which masks need levelling. Keeps a NaN that the
/// model discards from the matrix unit.
void choose_arithmetic(Editor& graph, const Precisions& precisions);
/// One of its steps: rounds the filter of a convolution that reads an input to bf16, so that its taps keep their sums.
void round_filter(Editor& graph, const Node& conv);
/// Gives sums, norms and element-wise chains to the programs beside them.
void fuse(Editor& graph, const Precisions& precisions, const Board& board);
/// Has a resize at the end of a network keep an image of a few channels as one plane for each.
void choose_planes(Editor& graph);

/// A step of `fuse`: makes a sum of two 1x1 convolutions one convolution, of their inputs' concatenation.
void join_summands(Editor& graph, const Node& sum, const Precisions& precisions);

/// Another: has a linear or a 1x1 convolution read the parts of a concatenation and of a sum where they lie.
void join_parts(Editor& graph, const Node& dense);

/// Another: gives any other convolution the parts of a concatenation.
void convolve_parts(Editor& graph, const Node& conv);

/// `x * amount` or `x + amount`, with one amount or one for each position along an axis.
struct Affine {
    bool scales = false;
    ops::Array amounts;
    std::size_t axis = 0;

    bool is_scalar() const { return amounts.size() == 1; }
};

inline bool is_arithmetic(const Node& node) {
    return node.operation == "add" || node.operation == "sub" || node.operation == "mul" || node.operation == "div";
}

/// What such a node does to its operand `index`, if the other is a constant that varies along one axis.
std::optional<Affine> affine_of(const Editor& graph, const Node& node, std::size_t index);

/// Whether a value is an input's own elements. Those may be exact, as pixels are, and then lose no bit on average.
bool is_input(const Editor& graph, Value value);

/// Whether a convolution is a linear on each pixel.
bool is_pointwise(const ops::Use& use);

/// Whether a linear, convolution or norm is still just its constant weight and bias.
bool is_plain(const Editor& graph, const Node& node);

inline bool only_reorders(const Node* node) {
    return node != nullptr && (node->operation == "reshape" || node->operation == "permute");
}

inline bool has_option(const Node& node, std::string_view name) {
    const auto found = node.options.find(name);
    return found != node.options.end() && found->second.has_value();
}

/// Whether it multiplies by a weight on the host, and may add a bias.
inline bool has_weights(const Node& node) {
    return node.operation == "linear" || node.operation == "conv2d" || node.operation == "conv_transpose2d";
}

inline ops::Options with_option(ops::Options options, const std::string& name, ops::Option value) {
    options[name] = std::move(value);
    return options;
}

/// The value of a constant of one element.
inline std::optional<float> scalar_of(const Editor& graph, Value value) {
    return ops::element_count(graph.shape(value)) == 1 ? graph.uniform(value) : std::nullopt;
}

inline Value reshaped(Editor& graph, Value x, const Shape& shape) {
    return graph.shape(x) == shape ? x : graph.add("reshape", {x}, {{"shape", shape}});
}

}  // namespace tilefuse::graph
