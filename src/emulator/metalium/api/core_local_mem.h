// A typed pointer into this core's L1.
#pragma once

#include <cstddef>
#include <cstdint>

#include "api/lock.h"

template <typename T, typename AddressType = uintptr_t>
class CoreLocalMem {
public:
    CoreLocalMem(AddressType address) : address_(address) {}
    CoreLocalMem(T* pointer) : address_(reinterpret_cast<AddressType>(pointer)) {}

    AddressType get_address() const { return address_; }
    T* get_unsafe_ptr() const { return reinterpret_cast<T*>(address_); }
    explicit operator bool() const { return address_ != 0; }

    T& operator[](uint32_t index) const { return get_unsafe_ptr()[index]; }
    T& operator*() const { return *get_unsafe_ptr(); }
    T* operator->() const { return get_unsafe_ptr(); }

    CoreLocalMem operator+(std::ptrdiff_t count) const { return get_unsafe_ptr() + count; }
    CoreLocalMem operator-(std::ptrdiff_t count) const { return get_unsafe_ptr() - count; }
    std::ptrdiff_t operator-(const CoreLocalMem& other) const { return get_unsafe_ptr() - other.get_unsafe_ptr(); }
    CoreLocalMem& operator+=(std::ptrdiff_t count) { return *this = *this + count; }
    CoreLocalMem& operator-=(std::ptrdiff_t count) { return *this = *this - count; }
    CoreLocalMem& operator++() { return *this += 1; }
    CoreLocalMem& operator--() { return *this -= 1; }
    CoreLocalMem operator++(int) { return ++*this - 1; }
    CoreLocalMem operator--(int) { return --*this + 1; }
    auto operator<=>(const CoreLocalMem&) const = default;

    [[nodiscard]] auto scoped_lock(size_t /*num_elements*/) const {
        return Lock([] {});
    }

private:
    AddressType address_;
};

#ifndef COMPILE_FOR_TRISC

// Kernels count on the other endpoints coming with this one.
#include "api/dataflow/endpoints.h"
#include "api/tensor/noc_traits.h"

template <typename T, typename AddressType>
struct noc_traits_t<CoreLocalMem<T, AddressType>>
    : tilefuse::noc::LocalTraits<noc_traits_t<CoreLocalMem<T, AddressType>>> {
    static uint32_t read_address(CoreLocalMem<T, AddressType> memory) { return memory.get_address(); }
    static uint32_t write_address(CoreLocalMem<T, AddressType> memory) { return memory.get_address(); }
};

#endif
