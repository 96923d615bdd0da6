// ASSERT is always on. On a card it needs Watcher.
#pragma once

#include "abi/trap_call.h"

#define ASSERT(condition, ...) \
    ((condition)               \
         ? void()              \
         : void(::tilefuse::abi::trap<::tilefuse::abi::Trap::AssertFailed>(::tilefuse::abi::address_of(#condition))))

#define ASSERT_ENABLED 1
#define WATCHER_ASSERT_ENABLED 0
#define LIGHTWEIGHT_ASSERT_ENABLED 1
