// A checkpoint as a graph, written as the model is. The graph's passes fold and fuse it.
#pragma once

#include "tilefuse/graph/graph.h"
#include "tilefuse/models/encoder.h"

namespace tilefuse::models {

/// The origin of the sum that ends a layer.
inline constexpr const char* kLayerEnd = "the end of a layer";

/// From uint8 rows of the spec `image` to the features. Most weights are read from `source` only when the graph is
/// compiled, so it has to last until then.
graph::Graph encoder_graph(const EncoderConfig& config, const TensorSpec& image, ImageSize patch_grid,
                           const WeightSource& source);

}  // namespace tilefuse::models
