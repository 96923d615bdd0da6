#pragma once

#include <stddef.h>
#include <stdint.h>

// Scheduling hints for the vendor's compiler.
#define tt_l1_ptr
#define tt_reg_ptr

#define FORCE_INLINE inline __attribute__((always_inline))

enum class InlineWriteDst : uint8_t { DEFAULT = 0, L1 = 1, REG = 2 };
