// Checks a linear's operands and picks its route: straight to the matrix unit, or through terms that are built either
// inside the same program or by one before it.
#include "tilefuse/ops/linear.h"

#include <algorithm>
#include <array>

#include "ops/linear/route.h"
#include "ops/linear/scheme.h"
#include "tilefuse/core/error.h"
#include "tilefuse/ops/catalogue.h"

namespace tilefuse::ops {
namespace {

using FeatureList = std::vector<PreparedWeight::Features>;

struct NamedActivation {
    std::string_view name;
    Activation activation;
    Function function;
};

constexpr std::array<NamedActivation, 5> kActivations{{
    {"relu", Activation::Relu, Function::MaximumScalar},
    {"silu", Activation::Silu, Function::Silu},
    {"gelu", Activation::Gelu, Function::Gelu},
    {"gelu_tanh", Activation::GeluTanh, Function::GeluTanh},
    {"gelu_approximate", Activation::GeluApproximate, Function::GeluApproximate},
}};

Formula formula_of(Activation activation) {
    const auto found = std::ranges::find(kActivations, activation, &NamedActivation::activation);
    return found == kActivations.end() ? operand(0) : term(found->function, {operand(0)});
}

/// The weight's input features for parts that lie side by side.
FeatureList features_of(const Checks& check, std::span<const PartSpec> parts, const PreparedWeight& weight) {
    FeatureList features;
    std::uint64_t width = 0;
    for (const PartSpec& part : parts) {
        features.push_back({static_cast<std::uint32_t>(width), part.width});
        width += part.width;
    }
    check.that(width == weight.in_features(), "x must be {} wide in all, as the weight is [{}, {}], but is {} wide",
               weight.in_features(), weight.out_features(), weight.in_features(), width);
    return features;
}

/// fp32 if any part or skip is; otherwise the format that the parts share.
DataFormat plain_format_of(const PartSpecs& parts) {
    const bool any_fp32 = std::ranges::any_of(parts, [](const PartSpec& part) {
        return part.x.format == DataFormat::Float32 || (part.skip && part.skip->format == DataFormat::Float32);
    });
    return any_fp32 ? DataFormat::Float32 : parts.front().x.format;
}

/// The problem for parts that hold the terms as the matrix unit takes them.
MatmulProblem problem_of(const Checks& check, const PartSpecs& parts, const PreparedWeight& weight, const Tensor& tiles,
                         const LinearOptions& options) {
    const Scheme scheme = scheme_of(weight.precision());
    const DataFormat plain_format = plain_format_of(parts);
    check.that(!scheme.is_split() || !options.fidelity, "{} sets its own fidelity, so none may be given",
               name_of(weight.precision()));
    const MathFidelity plain_fidelity = plain_format == DataFormat::Float32 ? MathFidelity::HiFi4 : MathFidelity::HiFi2;

    TensorSpec output{parts.front().x.shape,
                      options.format.value_or(scheme.is_split() ? DataFormat::Float32 : plain_format), Layout::Tile,
                      output_memory(options.memory, parts.front().x)};
    output.shape.back() = weight.out_features();
    check.format("the output", output, {DataFormat::Float16_b, DataFormat::Float32, DataFormat::Bfp8_b});
    return {.name = "linear",
            .parts = parts,
            .term_format = plain_format,
            .right = tiles.spec(),
            .right_terms = scheme.weight_terms,
            .has_bias = weight.has_bias(),
            .fidelity = scheme.fidelity.value_or(options.fidelity.value_or(plain_fidelity)),
            .epilogue = compile_epilogue(formula_of(options.activation), output.format),
            .output = output};
}

Tensor multiply(const MatmulProblem& problem, std::vector<Tensor> inputs, const Tensor& tiles) {
    inputs.push_back(tiles);
    return plan_and_run(plan_matmul, problem, inputs).front();
}

Tensor build_and_multiply(const MatmulProblem& problem, const Input& input, Precision precision, const Tensor& tiles) {
    const Route route = route_terms(problem, precision, eager_target(input.tensors.front().backend()));
    if (!route.building) {
        return multiply(route.product, input.tensors, tiles);
    }
    const Tensor terms = plan_and_run(plan_split_operand, *route.building, input.tensors).front();
    return multiply(route.product, std::vector(route.product.parts.size(), terms), tiles);
}

Tensor balance_and_multiply(std::vector<InputPart> parts, const FeatureList& features, const PreparedWeight& weight,
                            LinearOptions options) {
    const auto scale = [&](Tensor& x, PreparedWeight::Features own) {
        x = call("mul", {x, weight.scales_for(own)}, {{"memory_config", kDram}}).front();
    };
    options.memory = output_memory(options.memory, parts.front().x.spec());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        scale(parts[index].x, features[index]);
        if (std::optional<Tensor>& skip = parts[index].skip) {
            scale(*skip, features[index]);
        }
    }
    if (options.skip) {
        scale(*options.skip, {0, weight.in_features()});
    }
    return linear(parts, *weight.balanced(), options);
}

}  // namespace

Activation activation_named(std::string_view name) {
    for (const auto& [known, activation, function] : kActivations) {
        if (known == name) {
            return activation;
        }
    }
    throw InvalidInput(
        fmt::format("activation must be relu, silu, gelu, gelu_tanh or gelu_approximate, but is '{}'", name));
}

Tensor linear(const Tensor& x, const PreparedWeight& weight, const LinearOptions& options) {
    return linear(std::vector<InputPart>{{x}}, weight, options);
}

Tensor linear(const std::vector<InputPart>& parts, const PreparedWeight& weight, const LinearOptions& options) {
    const Checks check("linear");
    // A skip whose tiles do not line up with the parts' tiles is one more part, with all the features again.
    const bool skip_is_a_part = options.skip && !starts_on_tiles(parts);
    std::vector<InputPart> all_parts = parts;
    if (skip_is_a_part) {
        check_whole_skip(check, parts, *options.skip);
        all_parts.push_back({*options.skip});
    }
    const Input input(check, all_parts, skip_is_a_part ? std::nullopt : options.skip);
    FeatureList features = features_of(check, std::span(input.specs).first(parts.size()), weight);
    if (skip_is_a_part) {
        features.push_back({0, weight.in_features()});
    }

    const Precision precision = weight.precision();
    const DataFormat plain_format = plain_format_of(input.specs);
    const bool is_direct =
        precision != Precision::Block && std::ranges::all_of(input.specs, [&](const PartSpec& part) {
            return precision == Precision::HiLo ? part.is_bf16() : part.x.format == plain_format && !part.skip;
        });
    for (const PartSpec& part : input.specs) {
        check.that(is_direct || !is_block_format(part.x.format),
                   "a Bfp8_b input needs a bf16 or bfp8 weight, no skip, and every part in that format");
    }
    if (weight.balanced() != nullptr) {
        return balance_and_multiply(parts, features, weight, options);
    }
    const Tensor tiles = weight.tiles_for(features);
    const MatmulProblem problem = problem_of(check, input.specs, weight, tiles, options);
    return is_direct ? multiply(problem, input.tensors, tiles) : build_and_multiply(problem, input, precision, tiles);
}

Tensor linear(const SplitOperand& operand, const PreparedWeight& weight, const LinearOptions& options) {
    const Checks check("linear");
    check.that(!options.skip, "a skip cannot be added to an operand that is split already");
    check.that(operand.precision == weight.precision(), "the operand was split for {}, but the weight is for {}",
               name_of(operand.precision), name_of(weight.precision()));
    const Input input(check, operand);
    const Tensor tiles = weight.tiles_for(features_of(check, input.specs, weight));
    MatmulProblem problem = problem_of(check, input.specs, weight, tiles, options);
    problem.left_terms = std::ranges::any_of(operand.parts, &SplitOperand::Part::has_low_term) ? 2 : 1;
    return multiply(problem, input.tensors, tiles);
}

}  // namespace tilefuse::ops
