sd_find_sources(sources *.cpp)
sd_add_layer(sd_graph ${sources})
# The files after it would see the bodies of the arrays' methods, and instantiate them.
set_source_files_properties(model/Graph.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(SD_SANITIZE)
  # Instrumented, g++ 12 takes an empty std::optional for an uninitialised one.
  target_compile_options(sd_graph PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
