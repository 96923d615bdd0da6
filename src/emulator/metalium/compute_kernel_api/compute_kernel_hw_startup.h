#define TILEFUSE_EARLIER_API
#include "api/compute/compute_kernel_hw_startup.h"
