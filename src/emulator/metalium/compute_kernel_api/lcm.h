#define TILEFUSE_EARLIER_API
#include "api/compute/lcm.h"
