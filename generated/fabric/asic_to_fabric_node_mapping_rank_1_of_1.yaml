asic_to_fabric_node_mapping:
  hostnames:
    - hostname: vm
      mesh:
        - mesh: 0
        - chips:
            - umd_chip_id: 0
              asic_position:
                tray_id: 1
                asic_location: 0
              fabric_node_id:
                mesh_id: 0
                chip_id: 0
              asic_id: 1
