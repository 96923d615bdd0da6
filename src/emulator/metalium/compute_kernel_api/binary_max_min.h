#define TILEFUSE_EARLIER_API
#include "api/compute/binary_max_min.h"
