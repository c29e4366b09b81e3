podberth_layer(webhook USES rules/config certs)
target_include_directories(podberth_webhook SYSTEM PRIVATE "${HTTPLIB_INCLUDE_DIR}")

# Each heavy header is compiled once, and apart from the code that changes most.
set_target_properties(podberth_webhook PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources podberth_webhook SOURCES)
list(FILTER sources INCLUDE REGEX "\\.cpp$")
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP service)
set_source_files_properties(http/server.cpp http/client.cpp PROPERTIES UNITY_GROUP httplib)
list(FILTER sources INCLUDE REGEX "/(admission|watch)/[^/]*$")
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP admission)

add_executable(podberth-webhook main.cpp)
set_target_properties(podberth-webhook PROPERTIES UNITY_BUILD OFF)
target_link_libraries(podberth-webhook PRIVATE podberth_webhook CLI11::CLI11)
install(TARGETS podberth-webhook COMPONENT webhook)
