# Build it against an installed tilefuse:
#   cmake --install build --prefix PREFIX
#   cmake -S examples/cpp -B build/example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/example
cmake_minimum_required(VERSION 3.22)
project(tilefuse_example LANGUAGES CXX)

find_package(tilefuse 0.1 REQUIRED)

add_executable(add_layernorm add_layernorm.cpp)
target_link_libraries(add_layernorm PRIVATE tilefuse::tilefuse)
