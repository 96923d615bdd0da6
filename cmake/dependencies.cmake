# The libraries that tilefuse needs. All that are missing are reported at once, with the command that installs them.
find_package(fmt QUIET)
find_package(TBB QUIET)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(highway QUIET IMPORTED_TARGET libhwy)
  pkg_check_modules(elfutils QUIET IMPORTED_TARGET libdw libelf)
  pkg_check_modules(xxhash QUIET IMPORTED_TARGET libxxhash)
endif()

# Takes pairs of the name under which a package was looked for and the Debian package that holds it.
function(tilefuse_require)
  while(ARGN)
    list(POP_FRONT ARGN name debian_package)
    if(NOT ${name}_FOUND)
      string(APPEND missing " ${debian_package}")
    endif()
  endwhile()
  if(missing)
    message(FATAL_ERROR "Building tilefuse needs more packages. On Debian or Ubuntu:\n  sudo apt-get install${missing}\n")
  endif()
endfunction()

tilefuse_require(
  fmt libfmt-dev
  TBB libtbb-dev
  PkgConfig pkg-config
  highway libhwy-dev
  elfutils libdw-dev
  xxhash libxxhash-dev)
