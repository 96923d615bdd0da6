#include "tilefuse/ops/array.h"

#include <algorithm>
#include <mutex>

#include "ops/common/checks.h"

namespace tilefuse::ops {

std::uint64_t element_count(const Shape& shape) {
    std::uint64_t count = 1;
    for (const std::uint32_t extent : shape) {
        count = std::min(count * extent, TensorSpec::kMaxElements);
    }
    return count;
}

struct Array::State {
    std::mutex mutex;
    std::function<Values()> load;
    Values values;
};

Array::Array(Shape shape, Values values) : shape_(std::move(shape)), state_(std::make_shared<State>()) {
    state_->values = std::move(values);
    this->values();
}

Array::Array(Shape shape, std::function<Values()> load) : shape_(std::move(shape)), state_(std::make_shared<State>()) {
    state_->load = std::move(load);
}

const Array::Values& Array::values() const {
    const std::scoped_lock lock(state_->mutex);
    if (state_->load) {
        state_->values = state_->load();
        state_->load = nullptr;
    }
    Checks("array").that(state_->values.size() == size(), "the shape {} cannot hold {} values", shape_,
                         state_->values.size());
    return state_->values;
}

Array Array::reshaped(Shape shape) const {
    Checks("array").that(element_count(shape) == size(), "the shape {} cannot become {}", shape_, shape);
    Array result = *this;
    result.shape_ = std::move(shape);
    return result;
}

}  // namespace tilefuse::ops
