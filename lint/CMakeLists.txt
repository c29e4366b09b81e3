podberth_layer(lint/io USES rules/model LINKS podberth::xxhash)
podberth_layer(lint/source USES lint/io rules/config LINKS podberth::re2 BUILT_WITH lint/io)
podberth_layer(lint/render USES lint/source)
podberth_layer(lint/render/kustomize USES lint/render BUILT_WITH lint/render)
podberth_layer(lint/render/helm USES lint/render/kustomize BUILT_WITH lint/render)
podberth_layer(lint/gitops USES lint/render/helm)
podberth_layer(lint/load USES lint/gitops BUILT_WITH lint/gitops)

podberth_layer(lint/run USES lint/load)
podberth_layer(lint/report USES lint/run BUILT_WITH lint/run)
podberth_layer(lint/fix USES lint/run BUILT_WITH lint/run)
podberth_layer(lint/explain USES lint/report)
podberth_layer(lint/why USES lint/report BUILT_WITH lint/explain)
podberth_layer(lint/plan USES lint/report BUILT_WITH lint/explain)
podberth_layer(lint/diff USES lint/explain)
podberth_layer(lint/init USES lint/run BUILT_WITH lint/diff)
podberth_layer(lint/commands USES lint/fix lint/why lint/plan lint/diff lint/init)

file(GLOB pages CONFIGURE_DEPENDS report/pages/*)
podberth_embed(podberth_lint_run embedded_pages.inc ${pages})

add_executable(podberth main.cpp)
set_target_properties(podberth PROPERTIES UNITY_BUILD OFF)
target_link_libraries(podberth PRIVATE podberth::allocator podberth_lint_commands CLI11::CLI11)
target_link_options(podberth PRIVATE ${PODBERTH_LINTER_LINK_OPTIONS})

# kubectl finds its plugins by name.
file(CREATE_LINK podberth "${PROJECT_BINARY_DIR}/kubectl-podberth" SYMBOLIC)
install(TARGETS podberth COMPONENT linter)
# Debian has no static simdjson, so a copy goes along and the tarball runs where it is not installed.
get_target_property(simdjson_kind simdjson::simdjson TYPE)
if(simdjson_kind STREQUAL "SHARED_LIBRARY" AND PODBERTH_STATIC)
  install(IMPORTED_RUNTIME_ARTIFACTS simdjson::simdjson LIBRARY DESTINATION lib/podberth COMPONENT linter)
  set_target_properties(podberth PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/podberth")
endif()
install(FILES "${PROJECT_BINARY_DIR}/kubectl-podberth" TYPE BIN COMPONENT linter)
install(FILES ../deploy/completion/podberth.bash DESTINATION share/bash-completion/completions RENAME podberth
        COMPONENT linter)
install(FILES ../deploy/completion/_podberth DESTINATION share/zsh/vendor-completions COMPONENT linter)
