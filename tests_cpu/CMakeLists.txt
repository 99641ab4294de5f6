sd_find_sources(sources support/*.cpp ops/cases/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(Heap|HostCalls).cpp$")
add_library(sd_test_support STATIC ${sources})
target_include_directories(sd_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${SD_GENERATED_INCLUDES}
                           ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sd_test_support PUBLIC GTest::gmock ${MPFR_LIBRARY})
# The tests' own code is not what needs to be fast.
target_compile_options(sd_test_support INTERFACE $<$<NOT:$<CONFIG:Dev>>:-O1>)

# A process for each test. An instrumented one takes longer to start than most tests to run, so it gets many.
function(sd_add_tests program)
  # Tests run side by side, so idle threads must not spin.
  set(environment OMP_WAIT_POLICY=passive)
  if(NOT SD_SANITIZE)
    gtest_discover_tests(${program} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT ${environment})
    return()
  endif()
  foreach(shard RANGE 3)
    add_test(NAME ${program}.${shard} COMMAND ${program} --gtest_brief=1 --gtest_filter=-${SD_ACCURACY_SUITES})
    set_tests_properties(${program}.${shard} PROPERTIES
                         ENVIRONMENT "${environment};GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

add_library(sd_host_calls OBJECT support/HostCalls.cpp)
target_link_libraries(sd_host_calls PRIVATE sd_test_support sd_internal)

# The suites that tests_cuda runs too.
sd_find_sources(sources ops/*Test.cpp)
add_library(sd_op_suites OBJECT ${sources})
target_link_libraries(sd_op_suites PRIVATE sd_test_support)

# The ops that the ND4J back end's tests hold to ND4J: the first column of their table.
set(table ${PROJECT_SOURCE_DIR}/jvm/sdops-nd4j-backend/src/test/resources/org/sdops/nd4j/backend/named-calls.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(READ ${table} rows)
string(REGEX REPLACE "[#|][^\n]*" "" names "${rows}")
file(CONFIGURE OUTPUT generated/BackendOps.inc CONTENT "R\"(${names})\"\n")
target_include_directories(sd_op_suites PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

sd_find_sources(sources api/*.cpp)
list(FILTER sources EXCLUDE REGEX "/DisplacedOpsTest.cpp$")
add_executable(sdops_tests ${sources})
target_include_directories(sdops_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sdops_tests PRIVATE sd_op_suites sd_host_calls sd_test_support sdops::sdops GTest::gmock_main)
sd_add_tests(sdops_tests)

sd_find_sources(sources graph/*.cpp)
add_executable(sdops_graph_tests ${sources})
target_link_libraries(sdops_graph_tests PRIVATE sd_host_calls sd_test_support sdops::sdops GTest::gmock_main)
sd_add_tests(sdops_graph_tests)

sd_find_sources(sources formats/*.cpp)
add_executable(sdops_format_tests ${sources})
target_compile_definitions(sdops_format_tests PRIVATE SD_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           SD_COMMAND="$<TARGET_FILE:sdops_command>" SD_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/formats")
target_link_libraries(sdops_format_tests PRIVATE sd_host_calls sd_test_support sd_flatbuffers sdops::sdops GTest::gmock_main)
add_dependencies(sdops_format_tests sdops_command)
sd_add_tests(sdops_format_tests)
add_test(NAME imported_ops_page COMMAND ${PROJECT_SOURCE_DIR}/tools/list-imported-ops.sh --check)

sd_find_sources(sources fitting/*.cpp)
add_executable(sdops_fitting_tests ${sources})
target_compile_definitions(sdops_fitting_tests PRIVATE SD_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/fitting")
target_link_libraries(sdops_fitting_tests PRIVATE sd_host_calls sd_test_support sdops::sdops GTest::gmock_main)
sd_add_tests(sdops_fitting_tests)

add_executable(sdops_displaced_tests api/DisplacedOpsTest.cpp)
target_link_libraries(sdops_displaced_tests PRIVATE sd_host_calls sd_test_support sdops::sdops GTest::gmock_main)
gtest_discover_tests(sdops_displaced_tests)

add_executable(sdops_thread_tests resources/ThreadsTest.cpp)
target_link_libraries(sdops_thread_tests PRIVATE sd_host_calls sd_test_support sdops::sdops OpenMP::OpenMP_CXX GTest::gtest_main)
foreach(limit 1 3 1000)
  add_test(NAME threads.limit${limit} COMMAND sdops_thread_tests)
  set_tests_properties(threads.limit${limit} PROPERTIES
                       ENVIRONMENT "OMP_THREAD_LIMIT=${limit};OMP_NUM_THREADS=4;OMP_WAIT_POLICY=passive")
endforeach()

add_executable(sdops_busy_tests resources/BusyTest.cpp ${PROJECT_SOURCE_DIR}/libnd4j/CpuQuota.cpp)
target_include_directories(sdops_busy_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sdops_busy_tests PRIVATE sdops::sdops OpenMP::OpenMP_CXX GTest::gtest_main)
# They wait for a helper, which needs a free core.
gtest_discover_tests(sdops_busy_tests PROPERTIES RUN_SERIAL ON TIMEOUT 300)

# The sanitizers bring their own allocator.
if(NOT SD_SANITIZE)
  add_executable(sdops_memory_tests resources/HugeRequestTest.cpp resources/MemoryTest.cpp resources/ScarcityTest.cpp
                 resources/WarmRunTest.cpp support/Heap.cpp)
  # Its operators must not be inlined into their callers.
  set_source_files_properties(support/Heap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(sdops_memory_tests PRIVATE sd_host_calls sd_test_support sdops::sdops GTest::gmock_main)
  gtest_discover_tests(sdops_memory_tests)
endif()

add_executable(sdops_large_tests resources/LargeTest.cpp)
target_link_libraries(sdops_large_tests PRIVATE sdops::sdops GTest::gtest_main)
add_test(NAME large COMMAND sdops_large_tests CONFIGURATIONS large)

add_executable(sdops_sweep ops/Sweep.cpp)
target_link_libraries(sdops_sweep PRIVATE sd_host_calls sd_test_support sdops::sdops OpenMP::OpenMP_CXX)
set_source_files_properties(ops/Sweep.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

add_subdirectory(sanitizers)
add_subdirectory(release_0_1)
add_subdirectory(release_0_2)

add_test(NAME op_table COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/op_table_test.sh)
add_test(NAME build_script COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_script_test.sh)

# For the linter, which needs a command for each file.
add_library(sd_consumer OBJECT EXCLUDE_FROM_ALL package/consumer/consumer.cpp)
target_link_libraries(sd_consumer PRIVATE sdops::sdops)

add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/exports_test.sh $<TARGET_FILE:nd4jcpu>)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT SD_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install_test.sh ${PROJECT_BINARY_DIR})
endif()
