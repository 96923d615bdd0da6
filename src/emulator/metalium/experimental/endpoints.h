// An older path and namespace.
#pragma once

#include "api/dataflow/endpoints.h"
#include "experimental/noc.h"

namespace experimental {

using ::AllocatorBank;
using ::AllocatorBankType;
using ::MulticastEndpoint;
using ::UnicastEndpoint;

}  // namespace experimental
