// An older path and namespace.
#pragma once

#include "api/tensor/noc_traits.h"
#include "experimental/noc.h"

namespace experimental {

using ::PageView;
using ::ShardView;

}  // namespace experimental
