// The standard headers that Metalium includes before every kernel, and that kernels therefore use without asking.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

typedef unsigned int uint;
