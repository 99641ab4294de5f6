add_executable(release_0_2 StoredFilesTest.cpp)
target_compile_definitions(release_0_2 PRIVATE SD_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/stored")
target_link_libraries(release_0_2 PRIVATE sd_host_calls sd_test_support sdops::sdops GTest::gmock_main)
gtest_discover_tests(release_0_2)
