// An eager call: a sequence of one operation, planned for the L1 that is free and run at once.
#include <algorithm>

#include "ops/common/builder.h"
#include "ops/lowering/definition.h"
#include "tilefuse/ops/functional.h"

namespace tilefuse::ops {
namespace {

/// Gives each result a tensor of its own, in ttnn's arrangement and in the memory that was asked for.
std::vector<Stored> place_results(Lowering& lowering, const Signature& signature, const std::vector<Operand>& results,
                                  const Use& use, const TensorSpec& first_input) {
    std::vector<Stored> placed;
    for (const Operand& result : results) {
        Stored stored = lowering.place(result);
        const Sequence::Entry& entry = lowering.sequence().tensors[stored.tensor];
        if (!entry.is_made_by_step() || entry.spec != stored.spec) {
            stored = lowering.copy(result, Arrangement::natural(result.rank()));
        }
        placed.push_back(stored);
    }
    std::vector<Sequence::Entry>& tensors = lowering.sequence().tensors;
    for (Sequence::Entry& entry : tensors) {
        if (entry.is_made_by_step()) {
            entry.spec.memory = output_memory({}, first_input);
        }
    }
    for (std::size_t index = 0; index < placed.size(); ++index) {
        const auto own = use.find<MemoryConfig>(signature.results.at(index) + "_memory_config");
        tensors[placed[index].tensor].spec.memory =
            output_memory(own ? own : use.find<MemoryConfig>("memory_config"), first_input);
    }
    return placed;
}

std::vector<Tensor> run_sequence(const Sequence& sequence, const std::vector<Tensor>& inputs,
                                 const std::vector<Stored>& results) {
    Backend& backend = inputs.front().backend();
    std::vector<std::optional<Tensor>> tensors(sequence.tensors.size());
    const auto tensor_of = [&](const Stored& stored) {
        const Sequence::Entry& entry = sequence.tensors[stored.tensor];
        std::optional<Tensor>& tensor = tensors[stored.tensor];
        if (!tensor) {
            tensor = entry.input ? inputs[*entry.input] : entry.upload(backend);
        }
        return Tensor(sequence.spec_of(stored), tensor->buffer());
    };
    for (const Sequence::Step& step : sequence.steps) {
        const SharedPlan planned = sequence.plan(step, eager_target(backend));
        std::vector<Tensor> operands;
        std::ranges::transform(step.inputs, std::back_inserter(operands), tensor_of);
        const std::vector<Tensor> outputs = run(planned->plan(), operands);
        for (std::size_t index = 0; index < outputs.size(); ++index) {
            tensors[step.outputs[index].tensor] = outputs[index];
        }
    }
    std::vector<Tensor> outputs;
    std::ranges::transform(results, std::back_inserter(outputs), tensor_of);
    return outputs;
}

}  // namespace

std::vector<Tensor> call(std::string_view name, const std::vector<Argument>& operands, const Options& options) {
    const Definition& definition = definition_of(name);
    std::vector<Tensor> inputs;
    std::vector<std::optional<Shape>> shapes;
    for (const Argument& operand : operands) {
        std::optional<Shape>& shape = shapes.emplace_back();
        if (const auto* tensor = std::get_if<Tensor>(&operand)) {
            shape = inputs.emplace_back(*tensor).shape();
        } else if (const auto* array = std::get_if<Array>(&operand)) {
            shape = array->shape();
        }
        Checks(name).that(!shape || element_count(*shape) > 0, "an operand must not be empty, but its shape is {}",
                          shape.value_or(Shape()));
    }
    const Use use(definition.signature, shapes, options);
    use.check().that(!inputs.empty(), "at least one operand must be a tensor on a device");
    for (const Shape& shape : definition.infer(use)) {
        use.check().that(element_count(shape) > 0 && element_count(shape) < TensorSpec::kMaxElements,
                         "the result must have from 1 to 2^32 - 1 elements, but its shape is {}", shape);
    }

    const bool is_fp32 = inputs.front().format() == DataFormat::Float32;
    Lowering lowering(eager_target(inputs.front().backend()),
                      is_fp32 ? Arithmetic{DataFormat::Float32, Precision::Block} : Arithmetic{});
    std::vector<std::optional<Operand>> lowered(use.operand_count());
    std::uint32_t input = 0;
    for (std::size_t index = 0; index < operands.size(); ++index) {
        if (const auto* tensor = std::get_if<Tensor>(&operands[index])) {
            use.check().layout("an operand", tensor->spec(), tensor->spec().layout);  // for the tiles' height
            lowered[index] = lowering.device_input(input++, tensor->spec());
        } else if (const auto* array = std::get_if<Array>(&operands[index])) {
            lowered[index] = lowering.constant(*array);
        }
    }
    const std::vector<Stored> results = place_results(
        lowering, definition.signature, definition.lower(lowering, lowered, use), use, inputs.front().spec());
    return run_sequence(lowering.sequence(), inputs, results);
}

Tensor call_in_order(std::string_view name, std::initializer_list<Positional> arguments) {
    std::vector<Parameter> parameters = definition_of(name).signature.parameters;
    std::erase_if(parameters, [](const Parameter& parameter) { return parameter.access != Access::Positional; });
    const Checks check(name);
    std::vector<Argument> operands;
    Options options;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const auto& [operand, option] = std::data(arguments)[index];
        const bool is_operand = !std::holds_alternative<std::monostate>(operand);
        if (index >= parameters.size()) {
            check.that(!is_operand && !option.has_value(), "it takes at most {} arguments", parameters.size());
        } else if (!parameters[index].is_operand()) {
            check.that(!is_operand, "{} must not be a tensor", parameters[index].name);
            if (option.has_value()) {
                options[parameters[index].name] = option;
            }
        } else if (option.has_value()) {
            const auto* numbers = std::get_if<Option::Numbers>(&option.value);
            check.that(numbers != nullptr && numbers->size() == 1, "{} must be a tensor or a number",
                       parameters[index].name);
            operands.emplace_back(Array({}, {static_cast<float>(numbers->front())}));
        } else {
            operands.push_back(operand);
        }
    }
    return call(name, operands, options).front();
}

}  // namespace tilefuse::ops
