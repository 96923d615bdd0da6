#define TILEFUSE_EARLIER_API
#include "api/compute/reconfig_data_format.h"
