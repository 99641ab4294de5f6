find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
add_custom_command(OUTPUT generated/graph_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums --gen-object-api --reflect-types --no-warnings -o generated
          ${CMAKE_CURRENT_SOURCE_DIR}/samediff/graph.fbs
  DEPENDS samediff/graph.fbs)
add_custom_target(sd_schema DEPENDS generated/graph_generated.h)

add_library(sd_flatbuffers INTERFACE)
target_include_directories(sd_flatbuffers SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/generated ${FLATBUFFERS_INCLUDE_DIR})
# Its assertions would abort on a buffer that is too large, which the code here refuses instead.
target_compile_options(sd_flatbuffers INTERFACE "-DFLATBUFFERS_ASSERT=static_cast<void>")
add_dependencies(sd_flatbuffers sd_schema)

sd_find_sources(samediff samediff/*.cpp)
sd_add_layer(sd_samediff ${samediff})
target_link_libraries(sd_samediff PRIVATE sd_flatbuffers)

sd_find_sources(sources *.cpp)
list(REMOVE_ITEM sources ${samediff})
add_library(sd_formats OBJECT ${sources})
target_link_libraries(sd_formats PRIVATE sd_internal)
target_include_directories(sd_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_compile_definitions(sd_formats PRIVATE SD_VERSION="${PROJECT_VERSION}")
# A load's time goes to copying weights, so this is built for a short build and a small library.
target_compile_options(sd_formats PRIVATE $<$<CONFIG:Release>:-Os>)
# The rules name the ops without a prefix, which the files after them must not see.
set_source_files_properties(onnx/Rules.cpp tensorflow/Rules.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
