// Waypoints tell Watcher where a kernel hangs. The emulator names the source line itself.
#pragma once

#define WAYPOINT(name)
