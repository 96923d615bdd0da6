// Short-lived objects, named by index.
#pragma once

#include <cstdint>
#include <vector>

namespace tilefuse::timing {

inline constexpr std::uint32_t kNone = ~0U;

template <class T>
class Pool {
public:
    /// Invalidates references to other items.
    std::uint32_t add(T item) {
        if (free_.empty()) {
            items_.push_back(item);
            return static_cast<std::uint32_t>(items_.size() - 1);
        }
        const std::uint32_t index = free_.back();
        free_.pop_back();
        items_[index] = item;
        return index;
    }
    void remove(std::uint32_t index) { free_.push_back(index); }
    T& operator[](std::uint32_t index) { return items_[index]; }

private:
    std::vector<T> items_;
    std::vector<std::uint32_t> free_;
};

}  // namespace tilefuse::timing
