find_package(GTest CONFIG REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
include(GoogleTest)

add_library(sd_test_support STATIC
  support/Accuracy.cpp
  support/Calls.cpp
  support/OpTable.cpp
  support/ShapedOpTable.cpp
  support/Values.cpp
)
target_include_directories(sd_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(sd_test_support PRIVATE $<TARGET_PROPERTY:sd_internal,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(sd_test_support PUBLIC sdops::sdops GTest::gmock_main ${MPFR_LIBRARY} PRIVATE hwy::hwy)

add_executable(sdops_tests
  AccuracyTest.cpp
  CApiTest.cpp
  IGammaTest.cpp
  KnownFaultsTest.cpp
  LayoutTest.cpp
  LegacyTest.cpp
  NDArrayTest.cpp
  OpTableTest.cpp
  PowTest.cpp
  RefusalTest.cpp
  RegistryTest.cpp
  ShapedOpTest.cpp
)
target_link_libraries(sdops_tests PRIVATE sd_test_support OpenMP::OpenMP_CXX)
# The tests' own code is not what needs to be fast.
target_compile_options(sdops_tests PRIVATE -O1)
# Tests run side by side, so idle threads must not spin.
gtest_discover_tests(sdops_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

# The sanitizers bring their own allocator.
if(NOT SD_SANITIZE)
  add_executable(sdops_memory_tests MemoryTest.cpp)
  target_link_libraries(sdops_memory_tests PRIVATE sdops::sdops GTest::gtest_main)
  gtest_discover_tests(sdops_memory_tests)
endif()

add_executable(sdops_large_tests LargeTest.cpp)
target_link_libraries(sdops_large_tests PRIVATE sdops::sdops GTest::gtest_main)
add_test(NAME large COMMAND sdops_large_tests CONFIGURATIONS large)

add_test(NAME build_script COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_script_test.sh)
