add_executable(sdops_sanitizer_tests SanitizedLoopsTest.cpp)
target_link_libraries(sdops_sanitizer_tests PRIVATE sd_host_calls sd_test_support sdops::sdops GTest::gmock_main
                      ${CMAKE_DL_LIBS})
if(NOT SD_SANITIZE)
  # The target remains for the linter, which needs a command for each file.
  set_target_properties(sdops_sanitizer_tests PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()
add_test(NAME sanitized_loops COMMAND sdops_sanitizer_tests)
set_tests_properties(sanitized_loops PROPERTIES LABELS quick)

# A part of quick_test.sh: the tests of PROGRAM that FILTER selects. The further arguments go into their environment.
function(sd_add_quick_tests name program filter)
  foreach(shard RANGE 1)
    set(environment OMP_WAIT_POLICY=passive GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${shard} ${ARGN})
    add_test(NAME quick.${name}.${shard} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter} CONFIGURATIONS quick)
    set_tests_properties(quick.${name}.${shard} PROPERTIES LABELS quick ENVIRONMENT "${environment}"
                         FAIL_REGULAR_EXPRESSION " 0 tests from")
  endforeach()
endfunction()

# The ops whose functors are in InstrumentedLoops.cpp run on every instruction set.
set(loops multiply reversesubtract less select sqrt Pow reduce_max argmax reduce_variance cumsum softmax layer_norm)
list(TRANSFORM loops PREPEND "All/Every*/" OUTPUT_VARIABLE elementwise)
list(TRANSFORM loops PREPEND "All/Shaped*/" OUTPUT_VARIABLE shaped)
list(JOIN elementwise ":" elementwise)
list(JOIN shaped ":" shaped)
set(loops "${elementwise}:${shaped}:Rows.*:RowsInPlace.*")
sd_add_quick_tests(loops sdops_tests ${loops})

# The other elementwise ops differ only in math that is not instrumented.
sd_add_quick_tests(ops sdops_tests "-${loops}:All/Every*:HardPoints.*:${SD_ACCURACY_SUITES}" SD_TEST_BEST_ONLY=1)
sd_add_quick_tests(graphs sdops_graph_tests "-*.AChainOf100000*" SD_TEST_BEST_ONLY=1)
sd_add_quick_tests(formats sdops_format_tests "*" SD_TEST_BEST_ONLY=1)
