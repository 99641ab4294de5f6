sd_add_layer(sd_capi
  Boundary.cpp
  Call.cpp
  CustomOps.cpp
  DataBuffers.cpp
  GraphContext.cpp
  LegacyOps.cpp
  Threads.cpp
)

add_library(nd4jcpu SHARED)
target_link_libraries(nd4jcpu PRIVATE sd_kernels sd_core sd_loops sd_ops sd_capi sd_internal)
target_include_directories(nd4jcpu PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_features(nd4jcpu PUBLIC cxx_std_20)
# Calls within the library go straight to their target, also when another libnd4j is loaded beside it.
# It is never unloaded, since OpenMP's threads and the registry outlive any dlclose.
target_link_options(nd4jcpu PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set_target_properties(nd4jcpu PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${SD_LINK_TIME_OPTIMIZATION})
add_library(sdops::sdops ALIAS nd4jcpu)
