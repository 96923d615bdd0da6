- mesh_device_created:
    mesh_id: 0
    timestamp_ns: 1798725254766695341
    devices: [0]
    shape: [1, 1]
- mesh_device_created:
    mesh_id: 1
    timestamp_ns: 1798725254766774539
    parent_mesh_id: 0
    devices: [0]
    shape: [1, 1]
- mesh_device_initialized:
    mesh_id: 1
    timestamp_ns: 1798725254766990353
- mesh_device_destroyed:
    mesh_id: 0
    timestamp_ns: 1798725272406272403
- mesh_device_destroyed:
    mesh_id: 1
    timestamp_ns: 1798725272477849322
