#include "ops/elementwise/formula.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>

#include "ops/common/builder.h"
#include "ops/common/checks.h"
#include "tilefuse/core/board_timing.h"

namespace tilefuse::ops {
namespace {

using contract::Instruction;
using contract::Routine;
using contract::Scalars;

#define TILEFUSE_COST_NAME(name, cost, ...) std::string_view(cost),
constexpr std::array kCostNames{TILEFUSE_FUNCTIONS(TILEFUSE_COST_NAME)};
#undef TILEFUSE_COST_NAME

double cycles_of(Function function, DataFormat result) {
    constexpr double kLoadCycles = 60;
    if (function == Function::Operand) {
        return kLoadCycles;
    }
    const bool is_fp32 = result == DataFormat::Float32;
    const bool is_rough = function == Function::GeluApproximate;
    const auto accurate = is_fp32 ? chip::SfpuMode::Fp32 : chip::SfpuMode::Bf16;
    return chip::sfpu_tile_cycles(kCostNames.at(static_cast<std::size_t>(function)),
                                  is_rough ? chip::SfpuMode::Approximate : accurate);
}

bool is_number(const Formula& formula) { return formula->function == Function::Fill; }

/// `function` of x and a number, in that order.
std::optional<Formula> with_number(Function function, const Formula& x, double value) {
    switch (function) {
        case Function::Add:
            return term(Function::AddScalar, {x}, value);
        case Function::Subtract:
            return term(Function::AddScalar, {x}, -value);
        case Function::Multiply:
            return term(Function::MultiplyScalar, {x}, value);
        case Function::Divide:
            return term(Function::MultiplyScalar, {x}, 1 / value);
        case Function::Maximum:
            return term(Function::MaximumScalar, {x}, value);
        case Function::Minimum:
            return term(Function::MinimumScalar, {x}, value);
        case Function::Power:
            if (value == 0.5 || value == -1) {
                return term(value == -1 ? Function::Reciprocal : Function::Sqrt, {x});
            }
            if (value == 2 || value == 3) {
                const Formula square = term(Function::Multiply, {x, x});
                return value == 2 ? square : term(Function::Multiply, {square, x});
            }
            return std::nullopt;
        default:
            return std::nullopt;
    }
}

Formula substitute_shared(const Formula& formula, std::span<const Formula> operands,
                          std::map<const Term*, Formula>& done) {
    if (formula->function == Function::Operand) {
        return operands[formula->operand];
    }
    if (!done.contains(formula.get())) {
        std::vector<Formula> arguments;
        for (const Formula& argument : formula->arguments) {
            arguments.push_back(substitute_shared(argument, operands, done));
        }
        done[formula.get()] = term(formula->function, std::move(arguments), formula->scalar);
    }
    return done[formula.get()];
}

/// Gives terms their slots. A term keeps one until its last use; numbers and loaded operands are made anew for each.
class Compiler {
public:
    Compiler(const Formula& formula, bool is_epilogue) {
        count_uses(formula);
        if (is_epilogue) {
            slot_of_[operand(0).get()] = take_slot();
        }
        result_ = emit(formula);
    }

    std::optional<CompiledFormula> finish(std::uint32_t most_slots, DataFormat format) const {
        if (steps_.size() > Routine::kMostSteps || scalars_.size() > Scalars::kMost || is_taken_.size() > most_slots) {
            return std::nullopt;
        }
        CompiledFormula compiled{
            {static_cast<std::uint32_t>(steps_.size()), static_cast<std::uint32_t>(is_taken_.size()), result_}};
        std::ranges::copy(scalars_, compiled.scalars.bits);
        for (std::uint32_t* word = compiled.routine.words; Instruction step : steps_) {
            if (step.function == Function::GeluTanh && format != DataFormat::Float32) {
                step.function = Function::GeluShort;
            }
            *word++ = step.word();
            compiled.tile_cycles += cycles_of(step.function, format);
        }
        return compiled;
    }

private:
    std::uint32_t count_uses(const Formula& formula) {
        if (uses_[formula.get()]++ == 0) {
            for (const Formula& argument : formula->arguments) {
                const std::uint32_t height = count_uses(argument) + 1;
                heights_[formula.get()] = std::max(heights_[formula.get()], height);
            }
        }
        return heights_[formula.get()];
    }

    std::uint32_t take_slot() {
        const auto slot =
            static_cast<std::uint32_t>(std::find(is_taken_.begin(), is_taken_.end(), false) - is_taken_.begin());
        is_taken_.resize(std::max<std::size_t>(is_taken_.size(), slot + 1));
        is_taken_[slot] = true;
        return slot;
    }

    std::uint32_t scalar_index(float value) {
        const auto bits = std::bit_cast<std::uint32_t>(value);
        if (std::ranges::count(scalars_, bits) == 0) {
            scalars_.push_back(bits);
        }
        return static_cast<std::uint32_t>(std::ranges::find(scalars_, bits) - scalars_.begin());
    }

    /// Returns whether that was the last use of the slot.
    bool use(const Formula& formula) { return !slot_of_.contains(formula.get()) || --uses_[formula.get()] == 0; }

    std::uint32_t emit(const Formula& formula) {
        if (const auto found = slot_of_.find(formula.get()); found != slot_of_.end()) {
            return found->second;
        }
        const std::vector<Formula>& arguments = formula->arguments;
        const bool is_operand = formula->function == Function::Operand;
        Instruction step{.function = formula->function,
                         .scalar = is_operand ? formula->operand : scalar_index(formula->scalar)};
        if (arguments.empty()) {
            step.out = take_slot();
            return steps_.emplace_back(step).out;
        }
        // The deepest argument goes first, while most slots are free.
        std::vector<std::size_t> order(arguments.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return heights_[arguments[at].get()]; });
        std::array<std::uint32_t, 3> slots{};
        for (const std::size_t at : order) {
            slots.at(at) = emit(arguments[at]);
        }
        // The result replaces the first argument that is not needed again.
        std::optional<std::uint32_t> out;
        for (std::size_t at = 0; at < arguments.size(); ++at) {
            if (use(arguments[at])) {
                is_taken_[slots.at(at)] = !out;
                out = out.value_or(slots.at(at));
            }
        }
        step.out = out ? *out : take_slot();
        if (arguments.size() == 1 && step.out != slots[0]) {
            steps_.push_back({Function::Copy, step.out, slots[0], slots[0]});
            slots[0] = step.out;
        }
        std::tie(step.x, step.y, step.z) = std::tuple(slots[0], slots[1], slots[2]);
        steps_.push_back(step);
        return slot_of_[formula.get()] = step.out;
    }

    std::map<const Term*, std::uint32_t> uses_;
    std::map<const Term*, std::uint32_t> heights_;
    std::map<const Term*, std::uint32_t> slot_of_;
    std::vector<bool> is_taken_;
    std::vector<Instruction> steps_;
    std::vector<std::uint32_t> scalars_;
    std::uint32_t result_ = 0;
};

}  // namespace

Formula operand(std::uint32_t index) {
    // One term for each, so that all its uses are seen to be the same.
    static const auto terms = [] {
        std::array<Formula, kMostOperands> list;
        for (std::uint32_t each = 0; each < kMostOperands; ++each) {
            list.at(each) = std::make_shared<Term>(Term{.operand = each});
        }
        return list;
    }();
    return terms.at(index);
}

Formula number(double value) { return term(Function::Fill, {}, value); }

Formula term(Function function, std::vector<Formula> arguments, double scalar) {
    if (arguments.size() == 2 && is_number(arguments[0]) != is_number(arguments[1])) {
        const bool commutes = function == Function::Add || function == Function::Multiply ||
                              function == Function::Maximum || function == Function::Minimum;
        if (commutes && is_number(arguments[0])) {
            std::swap(arguments[0], arguments[1]);
        }
        if (is_number(arguments[1])) {
            if (const auto simpler = with_number(function, arguments[0], arguments[1]->scalar)) {
                return *simpler;
            }
        }
    }
    return std::make_shared<Term>(Term{function, std::move(arguments), static_cast<float>(scalar)});
}

Formula substitute(const Formula& formula, std::span<const Formula> operands) {
    std::map<const Term*, Formula> done;
    return substitute_shared(formula, operands, done);
}

bool CompiledFormula::has_own_routines() const {
    return std::ranges::any_of(std::span(routine.words, routine.steps), [](std::uint32_t word) {
        return contract::is_own_routine(Instruction::of(word).function);
    });
}

bool CompiledFormula::is_tame_at_zero() const {
    return routine.steps == 0 ||
           (routine.steps == 1 && contract::runs_on_pack_thread(Instruction::of(routine.words[0]).function));
}

bool CompiledFormula::operator==(const CompiledFormula& other) const {
    return words_of(routine) == words_of(other.routine) && words_of(scalars) == words_of(other.scalars);
}

std::optional<CompiledFormula> compile(const Formula& formula, bool is_epilogue, DataFormat result) {
    const bool has_relu = formula->function == Function::MaximumScalar && formula->scalar == 0;
    std::optional<CompiledFormula> compiled = Compiler(has_relu ? formula->arguments.front() : formula, is_epilogue)
                                                  .finish(is_epilogue ? kEpilogueSlots : Routine::kDestSlots, result);
    if (compiled) {
        compiled->routine.has_relu = flag(has_relu);
    }
    return compiled;
}

CompiledFormula compile_epilogue(const std::optional<Formula>& formula, DataFormat result) {
    const std::optional<CompiledFormula> compiled = compile(formula.value_or(operand(0)), true, result);
    Checks("epilogue").that(compiled.has_value(), "the formula is too large for DEST");
    return *compiled;
}

}  // namespace tilefuse::ops
