#define TILEFUSE_EARLIER_API
#include "api/compute/common.h"
