// Runs one thread's SFPI code, and counts the instructions that the vendor's compiler makes of it.
//
// That compiler fuses a product into the addition that takes it, folds negations and short constants into instructions,
// and copies a register before an instruction overwrites a value that is needed later. Here a product, a negation or a
// constant therefore keeps its place open until its first use, and a copy is counted when an overwritten value is used
// again.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "emulator/vector/registers.h"
#include "emulator/vector/value_store.h"

namespace tilefuse::emulator::vector {

class Sfpi {
public:
    using Arguments = std::span<const std::uint32_t, 8>;

    Sfpi(Registers& registers, DestPort& port, Pipeline& pipeline)
        : registers_(registers), flags_(registers.flags), port_(port), pipeline_(pipeline) {}

    /// Returns a value's number, if the call gives one. Throws Fault.
    std::uint32_t serve(abi::Vector call, Arguments words, const ValueStore::Roots& roots);

private:
    /// An operand of the multiplier.
    struct Term {
        Value* value;
        bool is_negated = false;

        Lanes lanes() const { return is_negated ? negated(value->vector.lanes) : value->vector.lanes; }
    };

    std::uint32_t constant(std::uint32_t bits, bool is_known);
    std::uint32_t lanewise(const Instruction& instruction, Value& c, Value& b, Value& a);
    std::uint32_t negate(Value& x);
    std::uint32_t multiply(std::uint32_t left, std::uint32_t right);
    std::uint32_t add(std::uint32_t left, std::uint32_t right);
    std::uint32_t assign(std::uint32_t old_number, std::uint32_t new_number);
    std::uint32_t look_up_table(Arguments words);
    std::uint32_t order(Value& x, Value& y, Mask takes_smaller, bool is_second);
    std::uint32_t transpose(Arguments words);
    std::uint32_t compare(abi::Comparison comparison, bool of_floats, Value& x, Value& y);
    std::uint32_t combine(abi::Logic logic, const Value& x, const Value& y);
    void change_flags(abi::Vector call, const Value& condition);

    /// The result of this call's instruction, which `step` describes but for the result's address.
    std::uint32_t make(const Vector& vector, Step step, bool is_late = false);
    std::uint32_t make_condition(Mask lanes, Mask tags, const Step& step) { return make({filled(lanes), tags}, step); }
    /// Issues what it takes to have the value in a register, for an instruction at `place`.
    void prepare(Value& value, Pipeline::Place place);
    /// An instruction at `place` that reads these operands, which it prepares. Some may be null.
    Step reading(std::array<Value*, 3> operands, Pipeline::Place place);
    Step reading(std::array<Value*, 3> operands) { return reading(operands, now_); }
    /// The same for a sum or a product, which may hold an operand in itself.
    Step reading_two(Term x, Term y, Pipeline::Place place);
    void overwrite(Value& value);
    static Term term_of(Value& value);
    void compute_product(Value& product);

    Registers& registers_;
    LaneFlags& flags_;
    DestPort& port_;
    Pipeline& pipeline_;
    ValueStore values_;
    Pipeline::Place now_ = 0;  // of the call that is being served
    Pipeline::Place flags_changed_at_ = 0;
};

}  // namespace tilefuse::emulator::vector
