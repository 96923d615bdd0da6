// Convolutions and poolings of sequences, as those of images that have one line.
#include "ops/lowering/definition.h"

namespace tilefuse::ops {

// The catalogue cannot be asked while it is being put together.
std::vector<Definition> define_conv();
std::vector<Definition> define_conv_transpose();
std::vector<Definition> define_pool();

namespace {

/// The input and the weight get a height of 1.
Shape with_height(const Use& use, std::size_t operand) {
    Shape shape = use.shape(operand);
    if (operand < 2) {
        use.check().that(shape.size() == 3, "the {} must have 3 axes, but has shape {}",
                         operand == 0 ? "input" : "weight", shape);
        shape.insert(shape.begin() + 2, 1);
    }
    return shape;
}

Shape without_height(const Shape& shape) { return {shape[0], shape[1], shape[3]}; }

Options planar_options(const Use& use, const std::vector<Parameter>& parameters) {
    Options options;
    for (const Parameter& parameter : parameters) {
        const std::string& name = parameter.name;
        if (name == "padding") {
            const std::vector<std::uint32_t> sides = use.counts(name, 2, 0);
            options[name] = std::vector{0U, sides[0], 0U, sides[1]};
        } else if (parameter.kind == Kind::Integers && use.has(name)) {
            const std::uint32_t neutral = name == "output_padding" ? 0 : 1;
            options[name] = std::vector{neutral, use.count(name, neutral)};
        } else if (!parameter.is_operand()) {
            options[name] = use.option(name);
        }
    }
    return options;
}

Definition one_line_form(const Signature& planar) {
    Signature signature{planar.name.substr(0, planar.name.size() - 2) + "1d", "", planar.parameters};
    signature.summary = "As `" + planar.name + "`, for `[N, C, L]`. `padding` may also be left and right.";
    std::erase_if(signature.parameters, [](const Parameter& each) { return each.access == Access::GraphOnly; });
    const auto infer = [name = planar.name, parameters = signature.parameters](const Use& use) {
        std::vector<std::optional<Shape>> shapes;
        for (std::size_t index = 0; use.has_operand(index); ++index) {
            shapes.emplace_back(with_height(use, index));
        }
        return std::vector<Shape>{without_height(shape_as(name, use, shapes, planar_options(use, parameters)))};
    };
    const auto lower = [name = planar.name, parameters = signature.parameters](Lowering& lowering, Operands x,
                                                                               const Use& use) {
        std::vector<std::optional<Operand>> operands;
        for (std::size_t index = 0; use.has_operand(index); ++index) {
            operands.emplace_back(x[index]->reshaped(with_height(use, index)));
        }
        const Operand y = lower_as(name, lowering, operands, planar_options(use, parameters));
        return std::vector{y.reshaped(without_height(y.shape()))};
    };
    return {signature, infer, lower};
}

}  // namespace

std::vector<Definition> define_lines() {
    std::vector<Definition> definitions;
    for (const auto define : {define_conv, define_conv_transpose, define_pool}) {
        for (const Definition& planar : define()) {
            definitions.push_back(one_line_form(planar.signature));
        }
    }
    return definitions;
}

}  // namespace tilefuse::ops
