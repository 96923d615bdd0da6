# The component "runtime" is the library with the kernels and kernel headers that it finds in ../share/tilefuse.
# "development" adds what find_package(tilefuse) needs. The wheel holds the first, and "python".
include(CMakePackageConfigHelpers)

install(TARGETS tilefuse EXPORT tilefuse LIBRARY DESTINATION lib COMPONENT runtime)

# Kernels include headers from all over src/, so every header ships. Host sources do not.
file(GLOB_RECURSE resources RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/*)
foreach(resource IN LISTS resources)
  if(NOT ${PROJECT_SOURCE_DIR}/src/${resource} IN_LIST sources)
    cmake_path(GET resource PARENT_PATH folder)
    install(FILES src/${resource} DESTINATION share/tilefuse/${folder} COMPONENT runtime)
  endif()
endforeach()

install(DIRECTORY include/tilefuse DESTINATION include COMPONENT development)
install(EXPORT tilefuse NAMESPACE tilefuse:: FILE tilefuse-config.cmake DESTINATION lib/cmake/tilefuse
  COMPONENT development)
write_basic_package_version_file(tilefuse-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilefuse-config-version.cmake DESTINATION lib/cmake/tilefuse COMPONENT development)
