// How a kernel with named bindings refers to a semaphore, as in `Semaphore(sem::ready)`.
#pragma once

#include <cstdint>

enum class SemScope : uint8_t { LOCAL_NONATOMIC, DM_LOCAL_CACHED, EXTERNAL, COMPUTE_ATOMIC };

struct SemaphoreBindingToken {
    uint32_t id;
    SemScope scope;
};
