#pragma once

#include <cstdint>

#include "api/lock.h"
#include "internal/buffer_handle.h"

class CircularBuffer : public tilefuse::BufferHandle {
public:
    enum class AddrSelector { WRITE_PTR, READ_PTR };

    constexpr explicit CircularBuffer(uint32_t cb_id) : BufferHandle(cb_id) {}

    constexpr uint32_t get_cb_id() const { return index_; }

    [[nodiscard]] auto scoped_lock() const {
        return Lock([] {});
    }
};

#ifndef COMPILE_FOR_TRISC

template <>
struct noc_traits_t<CircularBuffer> : tilefuse::BufferTraits {};

/// A buffer as an endpoint at one of its pointers, whichever side of the transfer it is.
template <CircularBuffer::AddrSelector Pointer>
struct CircularBufferView {
    const CircularBuffer& cb;

    constexpr explicit CircularBufferView(const CircularBuffer& buffer) : cb(buffer) {}
};

template <CircularBuffer::AddrSelector Pointer>
constexpr auto use(const CircularBuffer& cb) {
    return CircularBufferView<Pointer>(cb);
}

template <CircularBuffer::AddrSelector Pointer>
struct noc_traits_t<CircularBufferView<Pointer>>
    : tilefuse::noc::LocalTraits<noc_traits_t<CircularBufferView<Pointer>>> {
    TILEFUSE_API static uint32_t read_address(CircularBufferView<Pointer> view) {
        return Pointer == CircularBuffer::AddrSelector::READ_PTR ? view.cb.get_read_ptr() : view.cb.get_write_ptr();
    }
    TILEFUSE_API static uint32_t write_address(CircularBufferView<Pointer> view) { return read_address(view); }
};

#endif
