add_executable(dense_call dense_call.c)
target_link_libraries(dense_call PRIVATE sdops::sdops)

add_executable(busy_call busy_call.cpp)
target_link_libraries(busy_call PRIVATE sdops::sdops)

add_library(native_peers MODULE native_peers.c)
set_target_properties(native_peers PROPERTIES LIBRARY_OUTPUT_DIRECTORY .)
target_compile_options(native_peers PRIVATE -O3 -ffast-math -march=native -fopenmp)
target_link_libraries(native_peers PRIVATE OpenMP::OpenMP_CXX m)

add_library(evaluation_timer MODULE evaluation_timer.c)
set_target_properties(evaluation_timer PROPERTIES LIBRARY_OUTPUT_DIRECTORY .)
target_link_libraries(evaluation_timer PRIVATE sdops::sdops)
