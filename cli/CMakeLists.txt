find_package(CLI11 CONFIG REQUIRED)

add_executable(sdops_command Bench.cpp Feeds.cpp Main.cpp Plan.cpp Run.cpp Samples.cpp)
target_include_directories(sdops_command PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(sdops_command PRIVATE SD_VERSION="${PROJECT_VERSION}")
# All its time is the library's, and CLI11 is slow to optimise.
target_compile_options(sdops_command PRIVATE -O0)
target_link_libraries(sdops_command PRIVATE ${SD_FULLEST_LIBRARY} CLI11::CLI11)

file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(sdops_command PROPERTIES OUTPUT_NAME sdops RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                      INSTALL_RPATH $ORIGIN/${library_from_command})
install(TARGETS sdops_command)
