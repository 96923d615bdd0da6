// Operands, views and steps. placing.cpp has the rest.
#include "ops/lowering/lowering.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "tilefuse/core/host_tensor.h"

namespace tilefuse::ops {

TensorSpec Sequence::spec_of(const Stored& stored) const {
    TensorSpec spec = stored.spec;
    spec.memory = tensors[stored.tensor].spec.memory;
    return spec;
}

SharedPlan Sequence::plan(const Step& step, const Target& target) const {
    const auto specs_of = [&](const std::vector<Stored>& list) {
        Specs specs;
        for (const Stored& stored : list) {
            specs.push_back(spec_of(stored));
        }
        return specs;
    };
    return step.planner(specs_of(step.inputs), specs_of(step.outputs), target);
}

Operand Operand::reshaped(Shape shape) const {
    Operand result = *this;
    result.view.shape = std::move(shape);
    return result;
}

Operand Lowering::add_source(std::variant<Array, HostInput, Stored> origin, const Shape& shape) {
    const auto* stored = std::get_if<Stored>(&origin);
    const DataFormat format = stored != nullptr ? stored->spec.format : arithmetic_.activations;
    sources_.push_back({std::move(origin), format});
    return {static_cast<std::uint32_t>(sources_.size() - 1), View(shape)};
}

Stored Lowering::add_tensor(Sequence::Entry entry) {
    sequence_.tensors.push_back(std::move(entry));
    return {static_cast<std::uint32_t>(sequence_.tensors.size() - 1), sequence_.tensors.back().spec};
}

Operand Lowering::constant(Array values) {
    const Shape shape = values.shape();
    return add_source(std::move(values), shape);
}

Operand Lowering::host_input(std::uint32_t number, const Shape& shape) {
    return add_source(HostInput{number, shape}, shape);
}

Operand Lowering::device_input(std::uint32_t number, const TensorSpec& spec) {
    return result(add_tensor({.spec = spec, .input = number}));
}

Operand Lowering::result(const Stored& stored) { return add_source(stored, stored.spec.shape); }

Operand Lowering::result(const Stored& stored, const Shape& shape, const Arrangement& arrangement) {
    Shape ordered;
    Axes back(shape.size());
    for (const std::uint32_t axis : arrangement.order) {
        back[axis] = static_cast<std::uint32_t>(ordered.size());
        ordered.push_back(shape[axis]);
    }
    return permute(add_source(stored, ordered), back);
}

Operand Lowering::in_format(const Operand& x, DataFormat format) {
    const Making making(*this, format);
    return {add_source(sources_[x.source].origin, x.shape()).source, x.view};
}

std::optional<Array> Lowering::values_of(const Operand& x) const {
    const auto* array = std::get_if<Array>(&sources_[x.source].origin);
    if (array == nullptr) {
        return std::nullopt;
    }
    if (x.view.factors == View(array->shape()).factors) {
        return array->reshaped(x.shape());
    }
    return Array(x.shape(), [source = *array, view = x.view] { return view.gather(source.values()); });
}

std::optional<Stored> Lowering::storage_of(const Operand& x) const {
    const auto* stored = std::get_if<Stored>(&sources_[x.source].origin);
    return stored != nullptr ? std::optional(*stored) : std::nullopt;
}

Operand Lowering::regrouped(const Operand& x, const Shape& extents) {
    if (auto axes = x.view.axes_as(extents)) {
        Operand result = x;
        result.view.factors = std::move(*axes);
        return result;
    }
    if (const std::optional<Array> values = values_of(x)) {
        const Making making(*this, format_of(x));
        return regrouped(constant(*values), extents);
    }
    // Its own factors always make a matrix, and a tensor in order can be cut anywhere.
    const auto inner = std::find_if(x.view.factors.rbegin(), x.view.factors.rend(),
                                    [](const Offsets& factor) { return factor.size() > 1; });
    const Shape matrix{static_cast<std::uint32_t>(element_count(x.shape()) / inner->size()), inner->size()};
    return regrouped(result(place_anew(x, matrix)).reshaped(x.shape()), extents);
}

Operand Lowering::permute(const Operand& x, const Axes& order) {
    if (std::ranges::is_sorted(order)) {
        return x;
    }
    const Operand source = regrouped(x, x.shape());
    Operand result = source;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
        result.view.shape[axis] = source.shape()[order[axis]];
        result.view.factors[axis] = source.view.factors[order[axis]];
    }
    return result;
}

Operand Lowering::select(const Operand& x, std::uint32_t axis, std::span<const std::int64_t> indices, float fill) {
    const bool fills = std::ranges::any_of(indices, [](std::int64_t index) { return index < 0; });
    if (fills && x.view.has_absent() &&
        std::bit_cast<std::uint32_t>(fill) != std::bit_cast<std::uint32_t>(x.view.fill)) {
        const Arrangement arrangement = arrangement_of(x);
        return select(result(place(x, arrangement), x.shape(), arrangement), axis, indices, fill);
    }
    Operand result = regrouped(x, x.shape());
    std::vector<std::int64_t> offsets;
    offsets.reserve(indices.size());
    for (const std::int64_t index : indices) {
        offsets.push_back(index < 0 ? Offsets::kAbsent : result.view.factors[axis][index]);
    }
    result.view.shape[axis] = static_cast<std::uint32_t>(indices.size());
    result.view.factors[axis] = Offsets(std::move(offsets));
    result.view.fill = fills ? fill : result.view.fill;
    return result;
}

Operand Lowering::narrow(const Operand& x, std::uint32_t axis, std::uint32_t first, std::uint32_t count) {
    std::vector<std::int64_t> indices(count);
    std::iota(indices.begin(), indices.end(), first);
    return count == x.shape()[axis] ? x : select(x, axis, indices);
}

Operand Lowering::with_margin(const Operand& x, std::uint32_t axis, std::uint32_t size) {
    std::vector<std::int64_t> indices(size);
    for (std::uint32_t index = 0; index < size; ++index) {
        indices[index] = index < x.shape()[axis] ? std::int64_t{index} : -1;
    }
    Operand selected = select(x, axis, indices);
    const auto* input = std::get_if<HostInput>(&sources_[selected.source].origin);
    if (size == x.shape()[axis] || input == nullptr || !x.view.is_permutation_of(element_count(input->shape))) {
        return selected;
    }
    HostInput wider{input->number, selected.shape(), input->margins};
    wider.margins.push_back(selected.view);
    const Making making(*this, format_of(selected));
    return add_source(wider, selected.shape());
}

Operand Lowering::expand(const Operand& x, const Shape& shape) {
    Shape own = x.shape();
    own.insert(own.begin(), shape.size() - own.size(), 1);
    Operand result = x.reshaped(own);
    for (std::uint32_t axis = 0; axis < shape.size(); ++axis) {
        if (own[axis] != shape[axis]) {
            result = regrouped(result, result.shape());
            const std::int64_t first = result.view.factors[axis][0];
            if (first == Offsets::kAbsent) {
                result = select(result, axis, std::vector<std::int64_t>(shape[axis], 0));
            } else {
                result.view.factors[axis] = {shape[axis], first, 0};
                result.view.shape[axis] = shape[axis];
            }
        }
    }
    return result;
}

Stored Lowering::upload(const TensorSpec& spec, std::function<Tensor(Backend&)> upload) {
    spec.validate(target_.board);
    return add_tensor({.spec = spec, .upload = std::move(upload)});
}

Stored Lowering::upload(const TensorSpec& spec, const Array& values) {
    return upload(spec,
                  [=](Backend& backend) { return tilefuse::upload<float>(backend, spec, values.values(), 0.0F); });
}

Stored Lowering::upload_table(std::span<const std::byte> bytes, std::uint32_t page_bytes) {
    const TensorSpec spec{
        {static_cast<std::uint32_t>(bytes.size() / page_bytes), page_bytes / 4}, DataFormat::UInt32, Layout::RowMajor};
    return upload(spec, [spec, copy = std::vector(bytes.begin(), bytes.end())](Backend& backend) {
        Tensor tensor = backend.allocate(spec);
        backend.write(tensor, copy);
        return tensor;
    });
}

Stored Lowering::upload_table(const std::vector<std::vector<std::byte>>& pages) {
    const auto longest = std::ranges::max_element(pages, {}, std::ranges::size);
    const std::uint32_t page_bytes = round_up<std::uint32_t>(longest->size(), chip::kDramAlignment);
    std::vector<std::byte> bytes(pages.size() * page_bytes);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        std::ranges::copy(pages[page], &bytes[page * page_bytes]);
    }
    return upload_table(bytes, page_bytes);
}

std::vector<Stored> Lowering::add_step(std::vector<Stored> inputs, const Sequence::Specs& outputs,
                                       Sequence::Planner planner) {
    Sequence::Step step{std::move(inputs), {}, std::move(planner)};
    for (const TensorSpec& spec : outputs) {
        spec.validate(target_.board);
        step.outputs.push_back(add_tensor({.spec = spec}));
    }
    return sequence_.steps.emplace_back(std::move(step)).outputs;
}

Stored Lowering::widened(Stored stored) {
    const auto found = widenable_.find(stored.tensor);
    if (found != widenable_.end() && sequence_.tensors[stored.tensor].spec.columns() == stored.spec.columns()) {
        sequence_.steps[found->second].outputs.front().spec.shape.back() = stored.spec.shape.back() =
            round_up(stored.spec.columns(), kFaceSide);
    }
    return stored;
}

Stored Lowering::add_shared_step(std::string_view name, const Stored& input, const TensorSpec& output,
                                 Sequence::Planner planner) {
    for (auto [each, end] = shared_steps_.equal_range(name); each != end; ++each) {
        const Sequence::Step& step = sequence_.steps[each->second];
        if (step.inputs.front().tensor == input.tensor && step.inputs.front().spec == input.spec &&
            step.outputs.front().spec == output) {
            return step.outputs.front();
        }
    }
    shared_steps_.emplace(name, sequence_.steps.size());
    return add_step({input}, {output}, std::move(planner)).front();
}

std::vector<Operand> Lowering::add_plain_step(const Stored& input, const Sequence::Specs& outputs,
                                              const PlainPlanner& planner) {
    std::vector<Operand> results;
    for (const Stored& stored :
         add_step({input}, outputs, [=](const Sequence::Specs&in, const Sequence::Specs&out, const Target&target) {
             return planner(in.front(), out.front().memory, target);
         })) {
        results.push_back(result(stored));
    }
    return results;
}

}  // namespace tilefuse::ops
