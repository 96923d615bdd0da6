// An older path and namespace.
#pragma once

#include "api/dataflow/noc.h"

namespace experimental {

using ::Noc;
using ::noc_traits_t;

}  // namespace experimental
