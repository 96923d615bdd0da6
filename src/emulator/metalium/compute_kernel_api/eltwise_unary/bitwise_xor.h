#define TILEFUSE_EARLIER_API
#include "api/compute/eltwise_unary/bitwise.h"
