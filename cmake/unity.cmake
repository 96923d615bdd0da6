# Most of a file's compile time, and nearly all of its lint time, goes into the standard headers. So the files of one
# folder are compiled together, and their private names must differ. Highway includes its file once for each instruction
# set, so that one stays alone. So do the Python bindings: GCC takes many minutes over them as one unit.
function(tilefuse_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILEFUSE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/simd/")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    get_filename_component(folder ${name} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
