// A graph that has been compiled for a backend: fused, laid out, planned and given its memory.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilefuse/core/backend.h"
#include "tilefuse/graph/graph.h"

namespace tilefuse::graph {

enum class Precision : std::uint8_t {
    Default,  ///< bf16 weights and activations, sums in fp32
    Precise,  ///< fp32 activations, and the `block` split in linears and dense convolutions, and precise attention
    Fast,     ///< Bfp8_b weights, and the chip's approximate exponential and GELU
};

/// "default", "precise" or "fast". Throws InvalidInput, with these, for any other name.
Precision precision_named(std::string_view name);

/// Called after each step of a long job. It may throw, which ends the job.
using Progress = std::function<void(std::uint32_t done, std::uint32_t total)>;

struct CompileOptions {
    Precision precision = Precision::Default;
    Progress progress = {};  ///< counts the constants that have been put on the backend
    /// Adds to each program's name, after a space, the first of its origins and the number of the others.
    bool names_programs = false;
    /// Raises weights and attention's scale by the 0.28% that HiFi2 takes from a bf16 activation on average.
    bool truncation_gain = true;
    /// By their origins, the nodes that have another precision. A program that stands for several takes the finest.
    std::map<std::string, Precision> node_precisions = {};
};

struct RunOptions {
    Progress progress = {};  ///< counts programs
    /// Gets each labelled value that a program leaves in memory, as soon as it has.
    std::function<void(const std::string& label, const Shape& shape, std::vector<float> values)> watch = {};
};

/// Every run launches the same programs. Its DRAM is held for as long as it lives. Its L1 is held only during a run,
/// and is at the same addresses each time unless the caller keeps other tensors in L1. Runs take turns.
class Network {
public:
    struct Port {
        std::string name;
        Shape shape;
        ElementType type = ElementType::Float;
    };

    /// Plans every program for the L1 that the backend has free, and only then loads the constants. Throws
    /// InvalidInput, naming the node, for whatever cannot run.
    Network(Backend& backend, Graph graph, const CompileOptions& options = {});
    Network(Network&&) noexcept;
    Network& operator=(Network&&) noexcept;
    ~Network();

    const std::vector<Port>& inputs() const;
    const std::vector<Port>& outputs() const;

    /// The launches of one run, without running them: for `Emulator::precompile`.
    std::vector<Program> programs() const;
    /// For each of them, the origins of the nodes that it stands for.
    const std::vector<std::vector<std::string>>& origins() const;
    /// Those that `RunOptions::watch` gets. A value that a pass has folded away has none.
    std::vector<std::string> labels() const;

    /// Dense row-major values for each input, to those of each output.
    std::vector<std::vector<float>> run(const std::vector<std::span<const float>>& inputs,
                                        const RunOptions& options = {}) const;

    // The three parts of `run`. `launch` moves nothing between host and device, so ttnn can capture it as a trace.

    void write_inputs(const std::vector<std::span<const float>>& inputs) const;
    void launch(const RunOptions& options = {}) const;
    std::vector<std::vector<float>> read_outputs() const;

    /// For a graph whose inputs are all on the device, in any memory. The outputs are new tiled tensors in DRAM.
    std::vector<Tensor> run_on_device(std::span<const Tensor> inputs, const RunOptions& options = {}) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tilefuse::graph
