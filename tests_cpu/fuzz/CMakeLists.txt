# Without SD_FUZZ the targets only give the linter its commands. The further arguments are definitions.
function(sd_add_fuzzer name source)
  add_library(${name}_fuzz_target OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(${name}_fuzz_target PRIVATE ${ARGN})
  target_link_libraries(${name}_fuzz_target PUBLIC sdops::sdops)
  if(SD_FUZZ)
    target_compile_options(${name}_fuzz_target PRIVATE ${sanitizers})
    add_executable(${name}_fuzzer)
    target_link_libraries(${name}_fuzzer PRIVATE ${name}_fuzz_target)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

sd_add_fuzzer(graph GraphFuzzer.cpp SD_FORMAT=FlatBuffers)
sd_add_fuzzer(onnx GraphFuzzer.cpp SD_FORMAT=Onnx)
sd_add_fuzzer(tensorflow GraphFuzzer.cpp SD_FORMAT=TensorFlow)
sd_add_fuzzer(call CallFuzzer.cpp)

if(SD_FUZZ)
  # The element math takes very long to instrument or to optimise.
  list(TRANSFORM SD_FAMILIES PREPEND sd_kernels_ OUTPUT_VARIABLE families)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/loops/cpu/ShardKernels.cpp TARGET_DIRECTORY ${families}
                              PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O1")
endif()
