podberth_layer(lint WITH_SUBFOLDERS USES rules/config)
file(GLOB pages CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
podberth_embed(podberth_lint embedded_pages.inc ${pages})

add_executable(podberth main.cpp)
set_target_properties(podberth PROPERTIES UNITY_BUILD OFF)
target_link_libraries(podberth PRIVATE podberth::allocator podberth_lint CLI11::CLI11)
target_link_options(podberth PRIVATE ${PODBERTH_LINTER_LINK_OPTIONS})

# kubectl finds its plugins by name.
file(CREATE_LINK podberth "${PROJECT_BINARY_DIR}/kubectl-podberth" SYMBOLIC)
install(TARGETS podberth COMPONENT linter)
# Debian has no static simdjson, so a copy goes along and the tarball runs where it is not installed.
if(simdjson_FOUND)
  get_target_property(simdjson_kind simdjson::simdjson TYPE)
endif()
if(simdjson_kind STREQUAL "SHARED_LIBRARY" AND PODBERTH_STATIC)
  install(IMPORTED_RUNTIME_ARTIFACTS simdjson::simdjson LIBRARY DESTINATION lib/podberth COMPONENT linter)
  set_target_properties(podberth PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/podberth")
endif()
install(FILES "${PROJECT_BINARY_DIR}/kubectl-podberth" TYPE BIN COMPONENT linter)
install(FILES ../deploy/completion/podberth.bash DESTINATION share/bash-completion/completions RENAME podberth
        COMPONENT linter)
install(FILES ../deploy/completion/_podberth DESTINATION share/zsh/vendor-completions COMPONENT linter)
