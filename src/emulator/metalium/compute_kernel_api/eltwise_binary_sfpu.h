#define TILEFUSE_EARLIER_API
#include "api/compute/eltwise_binary_sfpu.h"
