# It reads the op table when it is compiled, and does not link the library.
add_executable(sd_signatures JavaMethods.cpp Main.cpp OpRows.cpp Reference.cpp)
target_include_directories(sd_signatures PRIVATE ${SD_GENERATED_INCLUDES} ${PROJECT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/include)
# It takes far longer to optimise than to run.
target_compile_options(sd_signatures PRIVATE -O0)

add_custom_target(op_reference COMMAND sd_signatures reference ${PROJECT_SOURCE_DIR}/docs/ops)
if(SD_BUILD_TESTS)
  add_test(NAME op_reference COMMAND sd_signatures check ${PROJECT_SOURCE_DIR}/docs/ops)
endif()
