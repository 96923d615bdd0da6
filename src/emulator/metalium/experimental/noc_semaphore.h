// An older path and namespace.
#pragma once

#include "api/semaphore.h"
#include "experimental/noc.h"

namespace experimental {

using ::Semaphore;

}  // namespace experimental
