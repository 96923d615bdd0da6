startup_time:
  system_clock_iso: '2026-12-31T13:54:14Z'
  system_clock_ns: 1798725254653959095
  high_resolution_clock_ns: 1798725254653959165
