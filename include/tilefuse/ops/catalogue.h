// Operations by name. One definition gives an operation's eager call, its Python function, its node in a graph and its
// conformance cases.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tilefuse/core/tensor.h"
#include "tilefuse/ops/array.h"

namespace tilefuse::ops {

/// An element-wise expression, which the graph's passes make.
struct Term;
using Formula = std::shared_ptr<const Term>;

/// The value of an option. A flag or a number is a list of one, and `{}` is none.
struct Option {
    using Numbers = std::vector<double>;

    Option() = default;
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    Option(Number number) : value(Numbers{static_cast<double>(number)}) {}
    template <class Number>
    Option(const std::vector<Number>& numbers) : value(Numbers(numbers.begin(), numbers.end())) {}
    Option(std::initializer_list<double> numbers) : value(Numbers(numbers)) {}
    Option(const char* text) : value(std::string(text)) {}
    Option(std::string text) : value(std::move(text)) {}
    Option(DataFormat format) : value(format) {}
    Option(MemoryConfig memory) : value(std::move(memory)) {}
    Option(Formula formula) : value(std::move(formula)) {}
    template <class T>
    Option(const std::optional<T>& maybe) : Option(maybe ? Option(*maybe) : Option()) {}

    bool has_value() const { return value.index() != 0; }
    bool operator==(const Option&) const = default;

    std::variant<std::monostate, Numbers, std::string, DataFormat, MemoryConfig, Formula> value;
};

using Options = std::map<std::string, Option, std::less<>>;

struct Parameter {
    enum class Kind : std::uint8_t {
        // Operands.
        Tensor,
        Tensors,  ///< all the operands, as one list
        Weight,   ///< a constant on the host
        // Options.
        Flag,
        Integer,
        Integers,
        Number,
        Numbers,
        Text,
        Format,
        Memory,
        Formula,
    };
    enum class Access : std::uint8_t { Positional, Keyword, GraphOnly };

    std::string name;
    Kind kind = Kind::Tensor;
    /// What it is if it is left out. Without one it is required.
    std::optional<Option> fallback = std::nullopt;
    Access access = Access::Positional;

    bool is_operand() const { return kind <= Kind::Weight; }
};

/// A call on Gaussian operands, from which the conformance rungs start.
struct Example {
    std::string name;
    std::vector<Shape> operands;
    Options options = {};
    /// Relative RMS error, if it uses an SFPU routine. Without one, all backends must give the same bits.
    std::optional<double> tolerance = std::nullopt;
    DataFormat format = DataFormat::Float16_b;
};

struct Signature {
    std::string name;
    /// Empty if the operation is only a node of graphs.
    std::string summary;
    /// In the order of the Python function. Every eager call also takes `memory_config`, for its results.
    std::vector<Parameter> parameters;
    std::vector<Example> examples = {};
    /// An option `NAME_memory_config`, if there is one, places that result alone.
    std::vector<std::string> results = {"result"};
};

std::vector<Signature> signatures();

/// An operand of an eager call, or none.
using Argument = std::variant<std::monostate, Tensor, Array>;

/// Runs an operation on the backend of its first tensor. Results are tiled, with the shapes that PyTorch gives them,
/// and go where that tensor is unless it is sharded. Throws InvalidInput for a name, operand or option that is wrong.
std::vector<Tensor> call(std::string_view name, const std::vector<Argument>& operands, const Options& options = {});

}  // namespace tilefuse::ops
