#define TILEFUSE_EARLIER_API
#include "api/compute/binary_bitwise_sfpu.h"
