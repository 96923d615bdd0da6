#define TILEFUSE_EARLIER_API
#include "api/compute/binary_shift.h"
