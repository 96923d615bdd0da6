# GCC 12 builds each integer vector constant anew from a scalar register, in three instructions, and does so
# inside loops. Told to avoid such moves, it loads them.
include(CheckCXXCompilerFlag)
set(load_constants -mtune-ctrl=^inter_unit_moves_to_vec)
check_cxx_compiler_flag(${load_constants} TILEFUSE_CAN_LOAD_CONSTANTS)
if(TILEFUSE_CAN_LOAD_CONSTANTS)
  set_source_files_properties(src/emulator/arithmetic/simd/simd.cpp PROPERTIES
    COMPILE_OPTIONS "${load_constants};-falign-loops=32")
endif()
