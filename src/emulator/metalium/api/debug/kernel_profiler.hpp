// Profiler zones. They become the zones of a profile's trace.
#pragma once

#include "abi/trap_call.h"

namespace tilefuse::abi {

class ScopedZone {
public:
    TILEFUSE_API explicit ScopedZone(const char* name, bool active = true) : name_(name), active_(active) {
        if (active_) {
            trap<Trap::ZoneOpen>(address_of(name_));
        }
    }
    TILEFUSE_API ~ScopedZone() {
        if (active_) {
            trap<Trap::ZoneClose>(address_of(name_));
        }
    }
    ScopedZone(const ScopedZone&) = delete;
    ScopedZone& operator=(const ScopedZone&) = delete;

private:
    const char* name_;
    bool active_;
};

}  // namespace tilefuse::abi

#define TILEFUSE_ZONE_NAMED(number) tilefuse_zone_##number
#define TILEFUSE_ZONE(number) const ::tilefuse::abi::ScopedZone TILEFUSE_ZONE_NAMED(number)

#define DeviceZoneScopedNIf(name, active) TILEFUSE_ZONE(__COUNTER__)(name, active)
#define DeviceZoneScopedN(name) DeviceZoneScopedNIf(name, true)
#define DeviceZoneScopedMainN(name) DeviceZoneScopedN(name)
#define DeviceZoneScopedMainChildN(name) DeviceZoneScopedN(name)
#define DeviceZoneScopedSumN1(name) DeviceZoneScopedN(name)
#define DeviceZoneScopedSumN2(name) DeviceZoneScopedN(name)

// Markers that carry data are off, as in a build without the profiler.
#define DeviceTimestampedData(name, data) (void(sizeof(data)))
#define DeviceRecordEvent(event_id) (void(sizeof(event_id)))
