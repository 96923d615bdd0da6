#define TILEFUSE_EARLIER_API
#include "api/compute/mul_int_sfpu.h"
