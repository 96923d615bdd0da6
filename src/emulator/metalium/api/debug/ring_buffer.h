// Watcher's ring buffer is off, as on a card without Watcher.
#pragma once

#define WATCHER_RING_BUFFER_PUSH(value)
