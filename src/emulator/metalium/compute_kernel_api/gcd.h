#define TILEFUSE_EARLIER_API
#include "api/compute/gcd.h"
