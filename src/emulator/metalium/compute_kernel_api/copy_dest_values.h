#define TILEFUSE_EARLIER_API
#include "api/compute/copy_dest_values.h"
