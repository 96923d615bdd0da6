#define TILEFUSE_EARLIER_API
#include "api/compute/add_int_sfpu.h"
