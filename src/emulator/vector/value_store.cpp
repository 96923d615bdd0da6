#include "emulator/vector/value_store.h"

#include <algorithm>
#include <cstring>

#include "emulator/fault.h"

namespace tilefuse::emulator::vector {
namespace {

/// No address, and unlike most other words, so that few values are kept by chance.
constexpr std::uint32_t kFirstNumber = 0x9D5F0000;
constexpr std::size_t kLeastFree = 128;

}  // namespace

std::uint32_t ValueStore::add(const Value& value) {
    const std::uint32_t index = free_.back();
    free_.pop_back();
    *entries_[index] = value;
    return kFirstNumber + index;
}

Value& ValueStore::at(std::uint32_t number) {
    if (number - kFirstNumber < entries_.size()) [[likely]] {
        return *entries_[number - kFirstNumber];
    }
    if (number != 0) {
        throw Fault{"sfpu-misuse", "an SFPI variable holds no vector: it was overwritten, or made from plain memory",
                    "Keep vectors in local variables: on the chip they exist only in the SFPU's registers."};
    }
    return unset_;
}

void ValueStore::mark(Value* value) {
    if (value != nullptr && !value->is_reachable) {
        value->is_reachable = true;
        if (value->kind != Value::Kind::Ready) {
            mark(value->left);
            mark(value->right);
        }
    }
}

void ValueStore::collect(const Roots& roots) {
    for (Value* entry : entries_) {
        entry->is_reachable = false;
    }
    const auto keep = [this](std::uint32_t word) {
        if (word - kFirstNumber < entries_.size()) {
            mark(&at(word));
        }
    };
    std::ranges::for_each(roots.registers, keep);
    for (std::uint32_t word = 0, offset = 0; offset + sizeof word <= roots.ram.size(); offset += sizeof word) {
        std::memcpy(&word, &roots.ram[offset], sizeof word);
        keep(word);
    }
    for (std::uint32_t index = 0; index < entries_.size(); ++index) {
        if (!entries_[index]->is_reachable) {
            free_.push_back(index);
        }
    }
    if (free_.size() >= kLeastFree) {
        return;
    }
    for (Value& value : blocks_.emplace_back(kLeastFree - free_.size())) {
        free_.push_back(static_cast<std::uint32_t>(entries_.size()));
        entries_.push_back(&value);
    }
}

}  // namespace tilefuse::emulator::vector
