#define TILEFUSE_EARLIER_API
#include "api/compute/sub_int_sfpu.h"
