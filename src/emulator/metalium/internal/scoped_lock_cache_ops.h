// Only later chips have a cache that a lock must look after.
#pragma once

#include <cstdint>

inline void scoped_lock_acquire_cache_ops(std::uintptr_t /*address*/, std::uint32_t /*bytes*/) {}
inline void scoped_lock_release_cache_ops(std::uintptr_t /*address*/, std::uint32_t /*bytes*/) {}
