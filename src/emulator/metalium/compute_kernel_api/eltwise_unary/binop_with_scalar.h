#define TILEFUSE_EARLIER_API
#include "api/compute/eltwise_unary/binop_with_scalar.h"
