#include "emulator/vector/sfpi.h"

#include <algorithm>
#include <utility>

namespace tilefuse::emulator::vector {
namespace {

using Kind = Value::Kind;

std::uint32_t bits_of(const Value& constant) { return constant.vector.lanes[0]; }
bool is_constant(const Value& value, std::uint32_t bits) { return value.is_known && bits_of(value) == bits; }

/// Whether an instruction can hold it, and it is in no register anyway.
bool is_short_float(const Value& value) {
    return value.is_known && value.kind == Kind::Constant && field(bits_of(value), 0, 16) == 0;
}
bool is_short_integer(const Value& value) { return value.is_known && bits_of(value) + 2048 < 4096; }

/// SFPLOADI takes 16 bits, as a bf16, an fp16 or an integer.
std::uint8_t loads_of(const Value& constant) {
    const std::uint32_t bits = bits_of(constant);
    const bool is_fp16 = field(bits, 0, 13) == 0 && field(bits, 23, 8) - 113 < 30;
    return constant.is_known && (field(bits, 0, 16) == 0 || is_fp16 || bits + 0x8000 < 0x18000) ? 1 : 2;
}

/// For a call that is no instruction of its own.
constexpr Step kFree{.cycles = 0};

}  // namespace

std::uint32_t Sfpi::serve(abi::Vector call, Arguments words, const ValueStore::Roots& roots) {
    values_.reserve(roots);
    now_ = pipeline_.reserve();
    const auto value = [&](std::size_t index) -> Value& { return values_.at(words[index]); };
    using enum abi::Vector;
    switch (call) {
        case Constant:
            return constant(words[0], words[1] != 0);
        case Lanewise:
            return lanewise(Instruction(words[0]), value(1), value(2), value(3));
        case Negate:
            return negate(value(0));
        case Multiply:
            return multiply(words[0], words[1]);
        case Add:
            return add(words[0], words[1]);
        case Assign:
            return assign(words[0], words[1]);
        case Load:
            return make(port_.load(Instruction(words[0]), {}), {});
        case Store:
            pipeline_.fill(now_, reading({&value(1)}));
            port_.store(Instruction(words[0]), {value(1).vector.lanes, value(1).vector.tags | flags_.tags()},
                        flags_.enabled());
            return 0;
        case ReadRegister:
            return values_.add(
                {.vector = registers_.read(words[0]), .is_fixed = words[0] >= Registers::kWritable, .made_at = now_});
        case WriteRegister:
            words[0] < Registers::kWritable ? prepare(value(1), now_) : pipeline_.fill(now_, reading({&value(1)}));
            registers_.write(words[0], value(1).vector);
            return 0;
        case LookUp:
            return look_up_table(words);
        case Order:
            return order(value(0), value(1), words[2], words[3] != 0);
        case Transpose:
            return transpose(words);
        case Compare:
            return compare(static_cast<abi::Comparison>(words[0]), words[1] != 0, value(2), value(3));
        case Combine:
            return combine(static_cast<abi::Logic>(words[0]), value(1), value(2));
        default:
            change_flags(call, value(0));
            return 0;
    }
}

std::uint32_t Sfpi::make(const Vector& vector, Step step, bool is_late) {
    const std::uint32_t number = values_.add({.vector = vector, .made_at = now_});
    step.late = is_late ? &values_.at(number) : nullptr;
    pipeline_.fill(now_, step);
    return number;
}

void Sfpi::prepare(Value& value, Pipeline::Place place) {
    const Kind kind = std::exchange(value.kind, Kind::Ready);
    if (kind == Kind::Product) {
        compute_product(value);
    } else if (kind == Kind::Negation) {
        pipeline_.fill(value.made_at, reading({value.left}, value.made_at));
    } else if (kind == Kind::Constant) {
        pipeline_.fill(value.made_at, {.cycles = loads_of(value)});
    }
    if (value.is_overwritten && place > value.used_at) {
        value.is_overwritten = false;
        pipeline_.add(1);
    }
    value.used_at = std::max(value.used_at, place);
}

Step Sfpi::reading(std::array<Value*, 3> operands, Pipeline::Place place) {
    Step step;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (Value* const operand = operands[i]; operand != nullptr) {
            prepare(*operand, place);
            step.reads[i] = operand->same_as != nullptr ? operand->same_as : operand;
        }
    }
    return step;
}

// SFPMULI and SFPADDI hold one operand and overwrite the other.
Step Sfpi::reading_two(Term x, Term y, Pipeline::Place place) {
    if (is_short_float(*x.value)) {
        std::swap(x, y);
    }
    if (!is_short_float(*y.value) || x.value->is_fixed) {
        return reading({x.value, y.value}, place);
    }
    const Step step = reading({x.value}, place);
    // A product learns of its instruction late, when its factor may have been used again already.
    x.is_negated || x.value->used_at > place ? pipeline_.add(1) : overwrite(*x.value);
    return step;
}

void Sfpi::overwrite(Value& value) {
    pipeline_.add(value.is_fixed ? 1 : 0);
    value.is_overwritten = !value.is_fixed;
}

Sfpi::Term Sfpi::term_of(Value& value) { return value.kind == Kind::Negation ? Term{value.left, true} : Term{&value}; }

void Sfpi::compute_product(Value& product) {
    const Term x{product.left, product.is_negated};
    const Term y{product.right};
    Step step = reading_two({x.value}, y, product.made_at);
    step.late = &product;
    pipeline_.fill(product.made_at, step);
    product.vector = {multiply_add(x.lanes(), y.lanes(), {}), x.value->vector.tags | y.value->vector.tags};
}

std::uint32_t Sfpi::constant(std::uint32_t bits, bool is_known) {
    const bool is_fixed = is_known && ((bits & ~kSign) == 0 || (bits & ~kSign) == kOne);
    return values_.add({.vector = {filled(bits)},
                        .kind = is_fixed ? Kind::Ready : Kind::Constant,
                        .is_known = is_known,
                        .is_fixed = is_fixed,
                        .made_at = now_});
}

std::uint32_t Sfpi::lanewise(const Instruction& instruction, Value& c, Value& b, Value& a) {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const bool commutes = opcode == SFPXOR || (opcode == SFPIADD && !instruction.has(2));
    Step step;
    if (opcode == SFPIADD && (is_short_integer(b) || (commutes && is_short_integer(c)))) {
        step = reading({is_short_integer(b) ? &c : &b});
    } else {
        step = reading({instruction.reads_a ? &a : nullptr, instruction.reads_b ? &b : nullptr,
                        instruction.reads_c ? &c : nullptr});
        const bool overwrites = commutes || opcode == SFPIADD || opcode == SFPSHFT || opcode == SFPSETEXP ||
                                opcode == SFPSETMAN || opcode == SFPSETSGN || opcode == SFPGT;
        if (overwrites && instruction.reads_b) {
            overwrite(commutes && !c.is_fixed && (b.is_fixed || c.made_at > b.made_at) ? c : b);
        }
    }
    step.holds = instruction.holds;
    return make(evaluate(instruction, {a.vector, b.vector, c.vector}, registers_.random, flags_.enabled()), step,
                instruction.multiplies);
}

std::uint32_t Sfpi::negate(Value& x) {
    if (x.is_known) {
        return constant(bits_of(x) ^ kSign, true);
    }
    if (x.kind == Kind::Product) {
        Value product = x;
        product.is_negated = !x.is_negated;
        product.made_at = now_;
        return values_.add(product);
    }
    if (x.kind == Kind::Negation) {
        prepare(*x.left, now_);
        return make(x.left->vector, kFree);
    }
    return values_.add(
        {.vector = {negated(x.vector.lanes), x.vector.tags}, .kind = Kind::Negation, .left = &x, .made_at = now_});
}

std::uint32_t Sfpi::multiply(std::uint32_t left, std::uint32_t right) {
    for (const auto& [one, other] : {std::pair(left, right), std::pair(right, left)}) {
        if (is_constant(values_.at(one), kOne)) {
            return other;
        }
        if (is_constant(values_.at(one), kSign | kOne)) {
            return negate(values_.at(other));
        }
    }
    const Term x = term_of(values_.at(left));
    const Term y = term_of(values_.at(right));
    for (Value* factor : {x.value, y.value}) {
        if (factor->kind == Kind::Product) {
            prepare(*factor, now_);
        }
    }
    return values_.add({.kind = Kind::Product,
                        .left = x.value,
                        .right = y.value,
                        .is_negated = x.is_negated != y.is_negated,
                        .made_at = now_});
}

std::uint32_t Sfpi::add(std::uint32_t left, std::uint32_t right) {
    Value* first = &values_.at(left);
    Value* second = &values_.at(right);
    const auto can_fuse = [&](const Value* x) {
        return x->kind == Kind::Product && !x->is_fused && x->made_at > flags_changed_at_ && first != second;
    };
    if (!can_fuse(first) && can_fuse(second)) {
        std::swap(first, second);
    }
    const Term addend = term_of(*second);
    if (can_fuse(first)) {
        first->is_fused = true;
        const Term x{first->left, first->is_negated};
        const Term y{first->right};
        const Step step = reading({x.value, y.value, addend.value});
        return make({multiply_add(x.lanes(), y.lanes(), addend.lanes()),
                     x.value->vector.tags | y.value->vector.tags | second->vector.tags},
                    step, true);
    }
    const Term x = term_of(*first);
    const Step step = reading_two(x, addend, now_);
    return make({multiply_add(x.lanes(), filled(kOne), addend.lanes()), first->vector.tags | second->vector.tags}, step,
                true);
}

std::uint32_t Sfpi::assign(std::uint32_t old_number, std::uint32_t new_number) {
    if (old_number == 0 || old_number == new_number || (flags_.depth() == 0 && flags_.enabled() == kAllLanes)) {
        return new_number;
    }
    Value& old = values_.at(old_number);
    Value& fresh = values_.at(new_number);
    prepare(old, 0);
    const Step move = reading({&fresh});
    old.is_overwritten = false;
    // Else the instruction that makes the new value writes it straight over the old.
    const bool needs_move = fresh.is_fixed || fresh.made_at < std::max(flags_changed_at_, old.used_at);
    overwrite(old);
    old.used_at = now_;
    const std::uint32_t number = make(flags_.merged(fresh.vector, old.vector), needs_move ? move : kFree);
    values_.at(number).same_as = needs_move ? nullptr : &fresh;
    return number;
}

std::uint32_t Sfpi::look_up_table(Arguments words) {
    std::array<const Vector*, 6> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
        Value& entry = values_.at(words[i + 2]);
        prepare(entry, now_);
        table[i] = &entry.vector;
    }
    Value& x = values_.at(words[1]);
    const Step step = reading({&x});
    return make(look_up(Instruction(words[0]), x.vector, table), step, true);
}

std::uint32_t Sfpi::order(Value& x, Value& y, Mask takes_smaller, bool is_second) {
    Step step = kFree;
    if (!is_second) {
        step = reading({&x, &y});
        step.holds = true;
        // A swap with a constant register leaves that as it is.
        x.is_overwritten = !x.is_fixed;
        y.is_overwritten = !y.is_fixed;
    }
    const Mask takes_x = ~(lanes_below(x.vector.lanes, y.vector.lanes) ^ takes_smaller);
    return make({select(takes_x, x.vector, y.vector).lanes, x.vector.tags | y.vector.tags}, step);
}

std::uint32_t Sfpi::transpose(Arguments words) {
    const std::array rows{&values_.at(words[1]), &values_.at(words[2]), &values_.at(words[3]), &values_.at(words[4])};
    for (Value* row : rows) {
        prepare(*row, now_);
    }
    return make(transposed({&rows[0]->vector, &rows[1]->vector, &rows[2]->vector, &rows[3]->vector}, words[0]),
                words[0] == 0 ? Step{} : kFree);
}

std::uint32_t Sfpi::compare(abi::Comparison comparison, bool of_floats, Value& x, Value& y) {
    using enum abi::Comparison;
    const bool of_equality = comparison == Equal || comparison == NotEqual;
    const bool is_reversed = comparison == Greater || comparison == LessEqual;
    const bool holds_operand = !of_floats && !is_reversed && is_short_integer(y);
    Step step = reading({&x, holds_operand ? nullptr : &y});
    if (of_equality && !is_constant(y, 0)) {
        step.cycles = 2;
    } else if (!of_equality && !of_floats && !holds_operand) {
        overwrite(x.made_at > y.made_at || y.is_fixed ? x : y);
    }

    const Lanes& left = (is_reversed ? y : x).vector.lanes;
    const Lanes& right = (is_reversed ? x : y).vector.lanes;
    Mask lanes = 0;
    if (of_equality) {
        lanes = lanes_where([&](std::uint32_t i) { return left[i] == right[i]; });
    } else if (of_floats) {
        lanes = lanes_below(left, right);
    } else {
        // The sign of a difference, which may overflow.
        lanes = lanes_where([&](std::uint32_t i) { return ((left[i] - right[i]) & kSign) != 0; });
    }
    const bool is_inverted = comparison == NotEqual || comparison == GreaterEqual || comparison == LessEqual;
    return make_condition(is_inverted ? ~lanes : lanes, x.vector.tags | y.vector.tags, step);
}

// Comparisons in a row narrow the flags, which is a conjunction. The others take an SFPCOMPC.
std::uint32_t Sfpi::combine(abi::Logic logic, const Value& x, const Value& y) {
    const Step step = logic == abi::Logic::And ? kFree : Step{};
    if (logic == abi::Logic::Not) {
        return make_condition(~bits_of(x), x.vector.tags, step);
    }
    // Where one side settles it, the other does not matter.
    const auto settles = [&](const Value& side) {
        return (logic == abi::Logic::And ? ~bits_of(side) : bits_of(side)) & ~side.vector.tags;
    };
    return make_condition(logic == abi::Logic::And ? bits_of(x) & bits_of(y) : bits_of(x) | bits_of(y),
                          (x.vector.tags | y.vector.tags) & ~(settles(x) | settles(y)), step);
}

void Sfpi::change_flags(abi::Vector call, const Value& condition) {
    flags_changed_at_ = now_;
    switch (call) {
        case abi::Vector::Open:
            // The outermost condition starts from all lanes, so it saves nothing.
            pipeline_.fill(now_, flags_.depth() > 0 ? Step{} : kFree);
            return flags_.push(0, LaneFlags::kStackDepth + 1);
        case abi::Vector::Narrow:
            return flags_.test(bits_of(condition), condition.vector.tags);
        case abi::Vector::Otherwise:
            flags_.complement();
            return pipeline_.fill(now_, {});
        case abi::Vector::Close:
            flags_.pop();
            return pipeline_.fill(now_, {});
        default:
            compute::refuse("an unknown call of the SFPU");
    }
}

}  // namespace tilefuse::emulator::vector
