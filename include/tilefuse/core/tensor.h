// A tensor in a backend's memory.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "tilefuse/core/tensor_spec.h"

namespace tilefuse {

class Backend;

/// A backend's allocation. It keeps its backend alive, and frees its memory when the last tensor lets go of it.
class Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    virtual ~Buffer() = default;

    virtual Backend& backend() const = 0;
    /// Its first byte in every bank. Throws InvalidInput once it is deallocated.
    virtual std::uint32_t address() const = 0;
    virtual bool is_allocated() const = 0;
    /// Frees the memory now, for every tensor that shares it.
    virtual void deallocate() = 0;
};

/// A handle: copies share the memory.
class Tensor {
public:
    Tensor(TensorSpec spec, std::shared_ptr<Buffer> buffer) : spec_(std::move(spec)), buffer_(std::move(buffer)) {}

    const TensorSpec& spec() const { return spec_; }
    const Shape& shape() const { return spec_.shape; }
    DataFormat format() const { return spec_.format; }

    const std::shared_ptr<Buffer>& buffer() const { return buffer_; }
    Backend& backend() const { return buffer_->backend(); }
    std::uint32_t address() const { return buffer_->address(); }

    /// The same memory under another shape. Throws InvalidInput unless every element stays in its page and place.
    Tensor reshaped(Shape shape) const;

private:
    TensorSpec spec_;
    std::shared_ptr<Buffer> buffer_;
};

}  // namespace tilefuse
