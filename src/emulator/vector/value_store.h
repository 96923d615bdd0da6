// Keeps the vectors of one thread's SFPI code. The kernel holds only their numbers, which it copies freely.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "emulator/vector/lanes.h"
#include "emulator/vector/pipeline.h"

namespace tilefuse::emulator::vector {

/// A vector, with what the vendor's compiler would know of it.
struct Value {
    enum class Kind : std::uint8_t {
        Ready,
        Constant,  ///< not loaded yet
        Negation,  ///< of `left`. An instruction that multiplies or adds takes it for nothing
        Product,   ///< of `left` and `right`, not computed yet: an addition may take it in
    };

    Vector vector;
    Kind kind = Kind::Ready;
    Value* left = nullptr;
    Value* right = nullptr;
    bool is_negated = false;  ///< a product
    bool is_fused = false;    ///< a product that an addition has taken in
    bool is_known = false;    ///< a constant whose bits the compiler has
    bool is_fixed = false;    ///< it lies in a register that no instruction may overwrite
    bool is_overwritten = false;
    bool is_reachable = false;       ///< for the store's own use
    const Value* same_as = nullptr;  ///< the result of the instruction that wrote it, if that is another value
    Pipeline::Place made_at = 0;
    Pipeline::Place used_at = 0;
};

class ValueStore {
public:
    /// All the memory in which a kernel can hold numbers: its registers and its own RAM.
    struct Roots {
        std::span<const std::uint32_t> registers;
        std::span<const std::byte> ram;
    };

    /// Makes room for one more value, by dropping those whose numbers appear nowhere.
    void reserve(const Roots& roots) {
        if (free_.empty()) {
            collect(roots);
        }
    }
    /// Returns its number.
    std::uint32_t add(const Value& value);
    /// Throws Fault if no value has that number. That of an unset variable gives zeros.
    Value& at(std::uint32_t number);

private:
    void collect(const Roots& roots);
    static void mark(Value* value);

    std::vector<std::vector<Value>> blocks_;
    std::vector<Value*> entries_;  // all of theirs
    std::vector<std::uint32_t> free_;
    Value unset_;
};

}  // namespace tilefuse::emulator::vector
