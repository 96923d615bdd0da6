// The path from the root of upstream's tree.
#pragma once

#include <api/debug/dprint.h>
