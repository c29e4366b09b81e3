add_library(podberth_fuzz_targets STATIC fuzz/targets.cpp)
target_link_libraries(podberth_fuzz_targets PUBLIC podberth_lint_fix podberth_webhook_admission)

if(PODBERTH_FUZZ)
  add_executable(podberth-fuzz fuzz/main.cpp)
  target_link_libraries(podberth-fuzz PRIVATE podberth_fuzz_targets)
  target_link_options(podberth-fuzz PRIVATE -fsanitize=fuzzer)
endif()

if(PODBERTH_TESTS)
  find_package(GTest REQUIRED)
  file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cpp)
  add_executable(podberth-tests ${unit_tests})
  target_link_libraries(podberth-tests PRIVATE podberth_fuzz_targets GTest::gtest_main)
  target_compile_definitions(podberth-tests PRIVATE FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
  # Optimizing the tests themselves would only slow the build.
  target_compile_options(podberth-tests PRIVATE -O0)
  add_test(NAME unit COMMAND podberth-tests)
endif()
