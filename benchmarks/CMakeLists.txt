add_executable(small_call small_call.c)
target_link_libraries(small_call PRIVATE sdops::sdops)

add_library(vector_math MODULE vector_math.c)
set_target_properties(vector_math PROPERTIES LIBRARY_OUTPUT_DIRECTORY .)
target_compile_options(vector_math PRIVATE -O3 -ffast-math -march=native -fopenmp)
target_link_libraries(vector_math PRIVATE OpenMP::OpenMP_CXX m)
