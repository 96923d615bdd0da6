#include "tilefuse/graph/network.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "graph/memory.h"
#include "ops/common/builder.h"
#include "tilefuse/core/host_tensor.h"

namespace tilefuse::graph {
namespace {

using MaybeTensors = std::vector<std::optional<Tensor>>;

std::vector<Network::Port> ports_of(const Editor& graph, const std::vector<Editor::Port>& ports) {
    std::vector<Network::Port> result;
    result.reserve(ports.size());
    for (const Editor::Port& port : ports) {
        result.push_back({port.name, graph.shape(port.value), graph[port.value].type});
    }
    return result;
}

/// `allocation` may be a slot, whose first pages are the tensor's.
std::vector<float> read_value(const Readout& readout, const Tensor& allocation) {
    std::vector<std::byte> pages(allocation.spec().packed_bytes());
    allocation.backend().read(allocation, pages);
    const TensorSpec& spec = readout.stored.spec;
    std::vector<float> values(spec.element_count());
    from_pages<float>(spec, std::span(pages).first(spec.packed_bytes()), values);
    return readout.view.gather(values);
}

std::vector<std::byte> pages_of(const TensorSpec& spec, std::span<const float> values) {
    if (spec.format != DataFormat::UInt8) {
        return to_pages<float>(spec, values, 0.0F);
    }
    const ops::Checks check("network");
    std::vector<std::uint8_t> bytes(values.size());
    std::ranges::transform(values, bytes.begin(), [&](float value) {
        check.that(value >= 0 && value <= UINT8_MAX, "an input of bytes holds {}", value);
        return static_cast<std::uint8_t>(value);
    });
    return to_pages<std::uint8_t>(spec, bytes, 0);
}

}  // namespace

Precision precision_named(std::string_view name) {
    constexpr std::array<std::string_view, 3> kNames{"default", "precise", "fast"};
    const auto found = std::ranges::find(kNames, name);
    ops::Checks("network").that(found != kNames.end(), "precision must be default, precise or fast, but is '{}'", name);
    return static_cast<Precision>(found - kNames.begin());
}

struct Network::State {
    /// The allocation behind each tensor of the sequence, but for those that go to L1 during a run.
    MaybeTensors allocations(Backend& runner) const {
        const ops::Target target = ops::target_of(runner);
        check.that(target.l1_bytes >= memory.l1_bytes,
                   "it was planned for {} bytes of each core's L1, but other tensors leave only {}", memory.l1_bytes,
                   target.l1_bytes);
        return tensors;
    }

    /// Calls `visit(step, program, operands, all)` for each launch.
    template <class Visit>
    void for_each_launch(Backend& runner, MaybeTensors all, const Visit& visit) const {
        for (std::size_t index = 0; index < lowered.sequence.steps.size(); ++index) {
            const ops::Sequence::Step& step = lowered.sequence.steps[index];
            std::vector<Tensor> operands;
            const auto add = [&](const std::vector<ops::Stored>& list) {
                ops::Sequence::Specs specs;
                for (const ops::Stored& stored : list) {
                    std::optional<Tensor>& allocation = all[stored.tensor];
                    if (!allocation) {
                        allocation = runner.allocate(lowered.sequence.tensors[stored.tensor].spec);
                    }
                    specs.emplace_back(stored.spec).memory = allocation->spec().memory;
                    operands.emplace_back(specs.back(), allocation->buffer());
                }
                return specs;
            };
            const ops::Sequence::Specs inputs = add(step.inputs);
            const ops::Sequence::Specs outputs = add(step.outputs);
            // A caller's own tensor can be elsewhere than planned, and a backend's allocator may choose other gaps.
            ops::SharedPlan planned = memory.plans[index];
            if (ops::Target target = ops::target_of(runner);
                inputs != planned->plan().inputs || ops::buffer_bytes_of(planned->plan()) > target.l1_bytes) {
                for (const TensorSpec& output : outputs) {
                    target.l1_bytes += ops::l1_bytes_of(output, target.board);
                }
                planned = step.planner(inputs, outputs, target);
            }
            Program program = ops::bind(planned->plan(), runner, operands);
            if (const std::vector<std::string>& origins = lowered.origins[index]; names_programs && !origins.empty()) {
                program.name +=
                    " " + origins.front() + (origins.size() > 1 ? fmt::format(" +{}", origins.size() - 1) : "");
            }
            visit(index, std::move(program), operands, all);
            for (const std::uint32_t tensor : memory.freed[index]) {
                all[tensor].reset();
            }
        }
    }

    void launch(Backend& runner, MaybeTensors held, const RunOptions& options) const {
        const auto total = static_cast<std::uint32_t>(memory.plans.size());
        for_each_launch(
            runner, std::move(held),
            [&](std::size_t step, const Program& program, std::span<const Tensor> operands, const MaybeTensors& all) {
                runner.launch(program, operands);
                for (const Readout& readout :
                     options.watch ? std::span(lowered.labelled[step]) : std::span<const Readout>()) {
                    options.watch(readout.name, readout.view.shape, read_value(readout, *all[readout.stored.tensor]));
                }
                if (options.progress) {
                    options.progress(static_cast<std::uint32_t>(step + 1), total);
                }
            });
    }

    void load(const Progress& progress) {
        std::vector<ops::Sequence::Entry>& entries = lowered.sequence.tensors;
        const auto total = static_cast<std::uint32_t>(
            std::ranges::count_if(entries, [](const auto& entry) { return entry.upload != nullptr; }));
        std::vector<Tensor> slots;
        slots.reserve(memory.slots.size());
        for (const TensorSpec& spec : memory.slots) {
            slots.push_back(backend.allocate(spec));
        }
        tensors.resize(entries.size());
        for (std::size_t index = 0; index < entries.size(); ++index) {
            if (const std::optional<std::size_t> slot = memory.slot_of[index]) {
                tensors[index] = slots[*slot];
            } else if (const ops::Sequence::Entry& entry = entries[index];
                       entry.input || (!entry.upload && entry.spec.memory == kDram)) {
                tensors[index] = backend.allocate(entry.spec);
            }
        }
        std::uint32_t done = 0;
        for (std::size_t step = 0; step < memory.plans.size(); ++step) {
            for (const ops::Stored& stored : lowered.sequence.steps[step].inputs) {
                if (auto upload = std::exchange(entries[stored.tensor].upload, nullptr)) {
                    naming_nodes(lowered.origins[step], [&] { tensors[stored.tensor] = upload(backend); });
                    if (progress) {
                        progress(++done, total);
                    }
                }
            }
        }
    }

    Backend& backend;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    LoweredGraph lowered;
    bool names_programs = false;
    MemoryPlan memory = {};
    MaybeTensors tensors = {};  // what is held between runs
    ops::Checks check{"network"};
    std::recursive_mutex mutex = {};
};

Network::Network(Backend& backend, Graph graph, const CompileOptions& options) {
    Editor& editor = graph.editor();
    ops::Checks("network").that(!editor.outputs.empty(), "the graph has no output");
    const ops::Target target = ops::target_of(backend);
    // NOLINTNEXTLINE(modernize-make-unique): an aggregate that cannot move
    state_.reset(new State{backend, ports_of(editor, editor.inputs), ports_of(editor, editor.outputs),
                           lower(editor, options, target), options.names_programs});
    // Each constant's host copy then goes as soon as it has been loaded.
    graph.editor_.reset();
    state_->memory = plan_memory(state_->lowered, target);
    state_->load(options.progress);
}

Network::Network(Network&&) noexcept = default;
Network& Network::operator=(Network&&) noexcept = default;
Network::~Network() = default;

const std::vector<Network::Port>& Network::inputs() const { return state_->inputs; }
const std::vector<Network::Port>& Network::outputs() const { return state_->outputs; }
const std::vector<std::vector<std::string>>& Network::origins() const { return state_->lowered.origins; }

std::vector<std::string> Network::labels() const {
    std::vector<std::string> labels;
    for (const std::vector<Readout>& readouts : state_->lowered.labelled) {
        std::ranges::transform(readouts, std::back_inserter(labels), &Readout::name);
    }
    return labels;
}

std::vector<Program> Network::programs() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<Program> programs;
    state_->for_each_launch(state_->backend, state_->allocations(state_->backend),
                            [&](std::size_t /*step*/, Program program, std::span<const Tensor> /*operands*/,
                                const MaybeTensors& /*all*/) { programs.push_back(std::move(program)); });
    return programs;
}

std::vector<std::vector<float>> Network::run(const std::vector<std::span<const float>>& inputs,
                                             const RunOptions& options) const {
    const std::scoped_lock lock(state_->mutex);
    write_inputs(inputs);
    launch(options);
    return read_outputs();
}

void Network::write_inputs(const std::vector<std::span<const float>>& inputs) const {
    const std::scoped_lock lock(state_->mutex);
    const ops::Checks& check = state_->check;
    check.that(inputs.size() == state_->inputs.size(), "it takes {} inputs, but got {}", state_->inputs.size(),
               inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const Port& port = state_->inputs[index];
        check.that(inputs[index].size() == ops::element_count(port.shape),
                   "the input {} has shape {}, but got {} values", port.name, port.shape, inputs[index].size());
    }
    const std::vector<ops::Sequence::Entry>& entries = state_->lowered.sequence.tensors;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (const ops::Sequence::Entry& entry = entries[index]; entry.input) {
            check.that(!entry.views.empty(), "its inputs are tensors on the device");
            std::vector<float> values = entry.views.front().gather(inputs[*entry.input]);
            for (const ops::View& view : std::span(entry.views).subspan(1)) {
                values = view.gather(values);
            }
            state_->backend.write(*state_->tensors[index], pages_of(entry.spec, values));
        }
    }
}

void Network::launch(const RunOptions& options) const {
    const std::scoped_lock lock(state_->mutex);
    state_->launch(state_->backend, state_->allocations(state_->backend), options);
}

std::vector<std::vector<float>> Network::read_outputs() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<std::vector<float>> outputs;
    outputs.reserve(state_->lowered.outputs.size());
    for (const Readout& output : state_->lowered.outputs) {
        outputs.push_back(read_value(output, *state_->tensors[output.stored.tensor]));
    }
    return outputs;
}

std::vector<Tensor> Network::run_on_device(std::span<const Tensor> inputs, const RunOptions& options) const {
    const std::scoped_lock lock(state_->mutex);
    const ops::Checks& check = state_->check;
    check.that(!inputs.empty() && inputs.size() == state_->inputs.size(), "it takes {} inputs, but got {}",
               state_->inputs.size(), inputs.size());
    Backend& runner = inputs.front().backend();
    MaybeTensors all = state_->allocations(runner);
    const std::vector<ops::Sequence::Entry>& entries = state_->lowered.sequence.tensors;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (const ops::Sequence::Entry& entry = entries[index]; entry.input) {
            const Tensor& input = inputs[*entry.input];
            TensorSpec wanted = entry.spec;
            wanted.memory = input.spec().memory;
            check.that(entry.views.empty() && input.spec() == wanted, "the input {} must be {}, but is {}",
                       state_->inputs[*entry.input].name, entry.views.empty() ? to_string(wanted) : "on the host",
                       input.spec());
            all[index] = input;
        }
    }
    for (const Readout& output : state_->lowered.outputs) {
        all[output.stored.tensor] = runner.allocate(entries[output.stored.tensor].spec);
    }
    std::vector<Tensor> outputs;
    outputs.reserve(state_->lowered.outputs.size());
    for (const Readout& output : state_->lowered.outputs) {
        outputs.emplace_back(output.stored.spec, all[output.stored.tensor]->buffer());
    }
    state_->launch(runner, std::move(all), options);
    return outputs;
}

}  // namespace tilefuse::graph
