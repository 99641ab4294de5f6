find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
add_custom_command(OUTPUT generated/graph_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums --gen-object-api --reflect-types --no-warnings -o generated
          ${CMAKE_CURRENT_SOURCE_DIR}/flat/graph.fbs
  DEPENDS flat/graph.fbs)
add_custom_target(sd_schema DEPENDS generated/graph_generated.h)

add_library(sd_flatbuffers INTERFACE)
target_include_directories(sd_flatbuffers SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/generated ${FLATBUFFERS_INCLUDE_DIR})
# Its assertions would abort on a buffer that is too large, which the code here refuses instead.
target_compile_options(sd_flatbuffers INTERFACE "-DFLATBUFFERS_ASSERT=static_cast<void>")
add_dependencies(sd_flatbuffers sd_schema)

sd_add_layer(sd_graph
  Arena.cpp
  Bindings.cpp
  Derivatives.cpp
  Differentiate.cpp
  Epilogues.cpp
  Executable.cpp
  FusedPass.cpp
  Fusion.cpp
  Graph.cpp
  Interpreter.cpp
  KnownValues.cpp
  LoweredGraph.cpp
  Model.cpp
  NodeBuilder.cpp
  Omissions.cpp
  PreparedGraph.cpp
  Recorder.cpp
  Simplify.cpp
  Stages.cpp
  Subgraph.cpp
  Tape.cpp
  TapeEntry.cpp
  Training.cpp
  Weight.cpp
  Workspace.cpp
  flat/Execute.cpp
  flat/ForeignOps.cpp
  flat/LargeFiles.cpp
  flat/NodeForms.cpp
  flat/Read.cpp
  flat/Spelling.cpp
  flat/Tables.cpp
  flat/Unsupported.cpp
  flat/Verify.cpp
  flat/Write.cpp
)
target_link_libraries(sd_graph PRIVATE sd_flatbuffers)
# The files after it would see the bodies of the arrays' methods, and instantiate them.
set_source_files_properties(Graph.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(SD_SANITIZE)
  # Instrumented, g++ 12 takes an empty std::optional for an uninitialised one.
  target_compile_options(sd_graph PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
