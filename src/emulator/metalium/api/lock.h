#pragma once

/// Calls a function at the end of its scope. Metalium's locks only annotate memory for a debugging tool.
template <typename Release>
class Lock {
public:
    Lock(Release release) : release_(release) {}
    ~Lock() { release_(); }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

private:
    Release release_;
};
