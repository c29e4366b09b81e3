# podberth_layer(FOLDER [USES folder...] [LINKS library...])
#
# Builds FOLDER, less any main.cpp, as a static library. The build fails if it includes a header of any layer other
# than those that it USES, directly or through them.
function(podberth_layer folder)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  string(REPLACE "/" "_" target "podberth_${folder}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.h")

  set(allowed ${folder})
  foreach(used IN LISTS ARG_USES)
    string(REPLACE "/" "_" used_target "podberth_${used}")
    get_target_property(theirs ${used_target} PODBERTH_ALLOWED)
    list(APPEND allowed ${theirs})
    list(APPEND used_targets ${used_target})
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

  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  # A target of its own, or each layer would wait for the one below to be linked.
  add_custom_target(${target}_includes ALL DEPENDS "${stamp}")
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES PODBERTH_ALLOWED "${allowed}")
  target_link_libraries(${target} PUBLIC podberth_options ${used_targets} PRIVATE ${ARG_LINKS})
endfunction()
