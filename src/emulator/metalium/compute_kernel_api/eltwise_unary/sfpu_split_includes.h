#define TILEFUSE_EARLIER_API
#include "api/compute/eltwise_unary/sfpu_split_includes.h"
