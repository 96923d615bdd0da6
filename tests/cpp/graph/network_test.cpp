// Graphs and eager calls as a C++ user writes them. The values are small integers, so every result is exact.
#include "tilefuse/graph/network.h"

#include <gmock/gmock.h>

#include "tilefuse/core/error.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/emulator/emulator.h"
#include "tilefuse/ops/functional.h"

namespace tilefuse::graph {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// A 3x3 image, and a filter whose second channel is the negative of its first.
std::vector<float> image() { return {1, 2, 3, 4, 5, 6, 7, 8, 9}; }
ops::Array filter() { return {{2, 1, 2, 2}, {1, 1, 1, 1, -1, -1, -1, -1}}; }
ops::Array bias() { return {{2}, {0, 20}}; }

TEST(Graph, InfersShapesAndStaysUsableAfterARefusal) {
    Graph graph;
    const Value x = graph.input("x", {2, 1, 9, 12});
    const Value weight = graph.constant(filter());
    const Value y = graph.add("conv2d", {x, weight}, {{"stride", {2, 3}}, {"padding", 1}}).front();
    EXPECT_EQ(graph.shape(y), (Shape{2, 2, 5, 5}));
    EXPECT_THAT([&] { graph.add("conv2d", {y, weight}); }, ThrowsMessage<InvalidInput>(HasSubstr("2 channels")));
    EXPECT_THAT([&] { graph.add("relu", {y}, {{"slope", 1}}); }, ThrowsMessage<InvalidInput>(HasSubstr("slope")));
    EXPECT_EQ(graph.type(graph.add("lt", {y, y}).front()), ElementType::Bool);
}

TEST(Network, FusesAConvolutionWithItsActivation) {
    Graph graph;
    const Value x = graph.input("x", {1, 1, 3, 3});
    const Value y = graph.add("conv2d", {x, graph.constant(filter()), graph.constant(bias())}, {}, "stem").front();
    graph.output("y", graph.add("relu", {y}, {}, "activation").front());

    const auto backend = emulator::Emulator::create();
    const Network network(*backend, std::move(graph));
    EXPECT_THAT(network.origins(), ElementsAre(ElementsAre("stem", "activation")));
    const std::vector<float> pixels = image();
    EXPECT_THAT(network.run({pixels}), ElementsAre(ElementsAre(12, 16, 24, 28, 8, 4, 0, 0)));
    EXPECT_THAT([&] { network.run({std::span(pixels).first(8)}); }, ThrowsMessage<InvalidInput>(HasSubstr("8 values")));
}

TEST(EagerCalls, TakeTheirArgumentsInPyTorchsOrder) {
    const auto backend = emulator::Emulator::create();
    const Tensor x = upload<float>(*backend, {{1, 1, 3, 3}}, image());
    EXPECT_THAT(download<float>(ops::relu(ops::conv2d(x, filter(), bias()))), ElementsAre(12, 16, 24, 28, 8, 4, 0, 0));
    EXPECT_THAT(download<float>(ops::conv2d(x, filter(), {}, {1, 2})), ElementsAre(12, 24, -12, -24));
    EXPECT_THAT(download<float>(ops::max_pool2d(ops::mul(x, -2), 2, 1)), ElementsAre(-2, -4, -8, -10));
    EXPECT_EQ(ops::cat({x, x}, -1).shape(), (Shape{1, 1, 3, 6}));
    EXPECT_THAT([&] { ops::relu(x, 1); }, ThrowsMessage<InvalidInput>(HasSubstr("at most 1")));
    EXPECT_THAT([&] { ops::max_pool2d(x, x); }, ThrowsMessage<InvalidInput>(HasSubstr("kernel_size")));
}

}  // namespace
}  // namespace tilefuse::graph
