// An earlier name.
#include "api/compute/eltwise_unary/bitwise.h"
