# Programs that follow the manual of release 0.1, and the files that it stored. Those files never change.
add_test(NAME release_0_1.frozen COMMAND sha256sum --check --strict --quiet ${CMAKE_CURRENT_SOURCE_DIR}/SHA256SUMS
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME release_0_1.flags COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/flags_test.sh
         ${PROJECT_SOURCE_DIR}/buildnativeoperations.sh ${CMAKE_BINARY_DIR}/CMakeCache.txt)

# Unoptimised, they build sooner, and each inline function that they use is linked.
add_compile_options(-O0)
link_libraries(sdops::sdops)

add_executable(release_0_1_c c/arrays.c c/buffers.c c/calls.c c/graphs.c c/main.c c/names.c c/numbers.c)
set_target_properties(release_0_1_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF UNITY_BUILD OFF)
target_compile_options(release_0_1_c PRIVATE -pedantic-errors)
target_link_libraries(release_0_1_c PRIVATE m)
add_test(NAME release_0_1.c COMMAND release_0_1_c ${CMAKE_CURRENT_BINARY_DIR}/scratch.fb)

add_library(release_0_1_plugin MODULE cpp/plugin.cpp)

add_executable(release_0_1_cpp
  cpp/GraphTest.cpp
  cpp/NDArrayTest.cpp
  cpp/OpCases.cpp
  cpp/OpsTest.cpp
  cpp/OwnOpsTest.cpp
  cpp/PluginTest.cpp
  cpp/StoredGraphTest.cpp
  cpp/TypesTest.cpp
)
target_compile_definitions(release_0_1_cpp PRIVATE PLUGIN="$<TARGET_FILE:release_0_1_plugin>")
add_dependencies(release_0_1_cpp release_0_1_plugin)

add_executable(release_0_1_own_names cpp/OwnNamesTest.cpp)

foreach(client cpp own_names)
  target_compile_definitions(release_0_1_${client} PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
  target_link_libraries(release_0_1_${client} PRIVATE GTest::gmock_main ${CMAKE_DL_LIBS})
  add_test(NAME release_0_1.${client} COMMAND release_0_1_${client})
endforeach()
