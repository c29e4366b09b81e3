# podberth_layer(FOLDER [USES folder...] [LINKS library...] [BUILT_WITH folder])
#
# Builds FOLDER, less its subfolders and any main.cpp, as the static library podberth_FOLDER, with "_" for "/". The
# build fails if it includes a header of any layer other than those that it USES, directly or through them. Those must
# be declared first, so there can be no cycle.
#
# With BUILT_WITH its files join that earlier layer's library and unity batches, which saves compile time.
function(podberth_layer folder)
  cmake_parse_arguments(ARG "" "BUILT_WITH" "USES;LINKS" ${ARGN})
  string(REPLACE "/" "_" target "podberth_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  file(GLOB headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.h")

  set(allowed ${folder})
  set(used_libraries "")
  foreach(used IN LISTS ARG_USES)
    get_property(theirs GLOBAL PROPERTY PODBERTH_ALLOWED_${used})
    if(NOT theirs)
      message(FATAL_ERROR "${folder} uses ${used}, which is not declared as a layer before it")
    endif()
    get_property(their_library GLOBAL PROPERTY PODBERTH_LIBRARY_${used})
    list(APPEND allowed ${theirs})
    list(APPEND used_libraries ${their_library})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  list(JOIN allowed "|" allowed_pattern)

  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.layers")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/${folder}" "-DALLOWED=${allowed_pattern}"
            "-DSTAMP=${stamp}" -P "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake"
    DEPENDS ${sources} ${headers}
    COMMENT "Checking what ${folder} includes"
    VERBATIM)
  # A target of its own, or each layer would wait for the one below to be linked.
  add_custom_target(${target}_includes ALL DEPENDS "${stamp}")

  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(ARG_BUILT_WITH)
    get_property(library GLOBAL PROPERTY PODBERTH_LIBRARY_${ARG_BUILT_WITH})
    list(REMOVE_ITEM used_libraries ${library})
    target_sources(${library} PRIVATE ${sources})
    add_library(${target} ALIAS ${library})
  else()
    set(library ${target})
    add_library(${library} STATIC ${sources})
  endif()
  target_link_libraries(${library} PUBLIC podberth_options ${used_libraries} PRIVATE ${ARG_LINKS})
  set_property(GLOBAL PROPERTY PODBERTH_ALLOWED_${folder} ${allowed})
  set_property(GLOBAL PROPERTY PODBERTH_LIBRARY_${folder} ${library})
endfunction()

# Fails if a folder at or below TOP holds source files and is not a layer.
function(podberth_require_layers top)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${top}/*.cpp" "${top}/*.h")
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    get_property(is_layer GLOBAL PROPERTY PODBERTH_LIBRARY_${folder} SET)
    if(NOT is_layer AND NOT file MATCHES "/main\\.cpp$")
      message(FATAL_ERROR "${file} is in no layer: declare ${folder} with podberth_layer")
    endif()
  endforeach()
endfunction()
