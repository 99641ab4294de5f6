# Without SD_FUZZ the target is only kept compiling.
add_library(graph_fuzz_target OBJECT GraphFuzzer.cpp)
target_link_libraries(graph_fuzz_target PUBLIC sdops::sdops)

if(SD_FUZZ)
  add_executable(graph_fuzzer)
  target_link_libraries(graph_fuzzer PRIVATE graph_fuzz_target)
  target_link_options(graph_fuzzer PRIVATE -fsanitize=fuzzer)
  # The element math has no branch that a file could steer, and takes very long to instrument.
  target_compile_options(sd_kernels PRIVATE -fno-sanitize=all)
endif()
