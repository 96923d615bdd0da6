#define TILEFUSE_EARLIER_API
#include "api/compute/reduce.h"
