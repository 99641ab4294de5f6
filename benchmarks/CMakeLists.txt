add_executable(small_call small_call.c)
target_link_libraries(small_call PRIVATE sdops::sdops)
