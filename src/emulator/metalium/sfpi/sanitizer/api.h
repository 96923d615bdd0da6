// Upstream's hooks for a debugging aid that is off by default.
#pragma once

#define SAN_HOOK(...)
