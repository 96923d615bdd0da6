// A Blackhole kernel has one thread.
#pragma once

#include <cstdint>

constexpr std::uint32_t get_num_threads() { return 1; }
constexpr std::uint32_t get_my_thread_id() { return 0; }
inline void sync_threads() {}
