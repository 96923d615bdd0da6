// What an operation's folder gives the catalogue.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ops/common/checks.h"
#include "ops/lowering/lowering.h"
#include "tilefuse/ops/catalogue.h"

namespace tilefuse::ops {

using Kind = Parameter::Kind;
using Access = Parameter::Access;
/// The fallback of a parameter that may be absent.
inline const std::optional<Option> kOptional{std::in_place};

/// One use of an operation: its options, with the fallbacks filled in, and its operands' shapes. The getters throw
/// InvalidInput for a value of the wrong kind.
class Use {
public:
    /// Throws InvalidInput for an option that is unknown or missing, and for a missing or surplus operand.
    Use(const Signature& signature, std::vector<std::optional<Shape>> operands, Options options);

    const Checks& check() const { return check_; }

    std::size_t operand_count() const { return operands_.size(); }
    bool has_operand(std::size_t index) const { return index < operands_.size() && operands_[index]; }
    const Shape& shape(std::size_t index) const { return *operands_.at(index); }

    const Option& option(std::string_view name) const;
    bool has(std::string_view name) const { return option(name).has_value(); }
    bool flag(std::string_view name) const { return number(name) != 0; }
    double number(std::string_view name) const;
    std::int64_t integer(std::string_view name) const;
    /// From `least` to 2^32 - 1.
    std::uint32_t count(std::string_view name, std::uint32_t least = 1) const;
    const std::vector<double>& numbers(std::string_view name) const { return get<Option::Numbers>(name, "numbers"); }
    std::vector<std::int64_t> integers(std::string_view name) const;
    /// `size` counts, or one for all of them.
    std::vector<std::uint32_t> counts(std::string_view name, std::size_t size, std::uint32_t least = 1) const;
    /// An axis of a tensor of that rank, which may count from the end.
    std::uint32_t axis(std::int64_t value, std::size_t rank) const;
    /// One of `allowed`.
    const std::string& text(std::string_view name, std::initializer_list<std::string_view> allowed) const;

    template <class T>
    const T& get(std::string_view name, std::string_view what) const {
        const T* value = std::get_if<T>(&option(name).value);
        check_.that(value != nullptr, "{} must be {}", name, what);
        return *value;
    }
    template <class T>
    std::optional<T> find(std::string_view name) const {
        return has(name) ? std::optional(get<T>(name, "of another type")) : std::nullopt;
    }

private:
    Checks check_;
    std::vector<std::optional<Shape>> operands_;
    Options options_;
};

/// As many as the use has, with none where it has none.
using Operands = std::span<const std::optional<Operand>>;

/// What an operation does with the types of a graph's values.
enum class Typing : std::uint8_t {
    Computes,  ///< floats from floats or truth values
    Counts,    ///< the same, or integers if an operand holds integers
    Moves,     ///< any type, as its last operand is
    Selects,   ///< the same, or integers if an operand holds integers
    Compares,  ///< truth values from any type
    Locates,   ///< integers from any type
};

struct Definition {
    Signature signature;
    /// The results' shapes. Throws InvalidInput if the operands and options do not go together.
    std::function<std::vector<Shape>(const Use& use)> infer;
    /// Adds the steps that make the results, for a use that `infer` has accepted.
    std::function<std::vector<Operand>(Lowering& lowering, Operands operands, const Use& use)> lower;
    /// Set if the operation is element-wise.
    std::function<Formula(const Use& use)> formula = {};
    Typing typing = Typing::Computes;
};

/// Throws InvalidInput for a name that the catalogue lacks.
const Definition& definition_of(std::string_view name);

/// For an operation that is made of another: the shape of that one's first result. Its errors name both.
Shape shape_as(std::string_view name, const Use& use, std::vector<std::optional<Shape>> operands,
               const Options& options = {});
/// And the result itself.
Operand lower_as(std::string_view name, Lowering& lowering, std::vector<std::optional<Operand>> operands,
                 const Options& options = {});

/// For `infer`: one result of the first operand's shape.
inline std::vector<Shape> same_shape(const Use& use) { return {use.shape(0)}; }

/// Throws InvalidInput unless they broadcast as in NumPy.
Shape broadcast(const Checks& check, const Shape& a, const Shape& b);

/// The values of an operand of kind Weight. Throws InvalidInput if it is no constant.
Array weight_of(const Lowering& lowering, const Operand& operand, const Use& use);

}  // namespace tilefuse::ops
