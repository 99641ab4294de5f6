sd_add_layer(sd_capi
  Arrays.cpp
  Boundary.cpp
  Call.cpp
  CustomOps.cpp
  DataBuffers.cpp
  Derivatives.cpp
  Fits.cpp
  GraphContext.cpp
  Graphs.cpp
  LegacyOps.cpp
  NewArrays.cpp
  Optimizers.cpp
  RandomGenerators.cpp
  RowWise.cpp
  Runtime.cpp
  Threads.cpp
)

# A whole library. The further arguments are its device back end.
function(sd_add_library name)
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE ${SD_KERNEL_OBJECTS} sd_core sd_loops sd_ops sd_graph sd_samediff
                        sd_formats sd_fitting sd_capi sd_internal ${ARGN})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${SD_GENERATED_INCLUDES}>
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${name} PUBLIC cxx_std_20)
  # Calls within the library go straight to their target, also when another libnd4j is loaded beside it.
  # It is never unloaded, since OpenMP's threads and the registry outlive any dlclose.
  # The libraries that it needs may lie beside it.
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX BUILD_RPATH $ORIGIN
                        INTERPROCEDURAL_OPTIMIZATION_RELEASE ${SD_LINK_TIME_OPTIMIZATION})
endfunction()

# It rises with each release that changes the layout of a C++ class. Programs and plug-ins must then be built again.
set(SD_ABI_VERSION 2)

# One that users link, as sdops::<alias>.
function(sd_add_public_library name alias)
  sd_add_library(${name} ${ARGN})
  add_library(sdops::${alias} ALIAS ${name})
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${alias} SOVERSION ${SD_ABI_VERSION})
  install(TARGETS ${name} EXPORT sdops INCLUDES DESTINATION ${SD_INSTALL_INCLUDEDIR})
endfunction()

# For the JNI library alone.
sd_add_layer(sd_counted_new CountedNew.cpp)

sd_add_layer(sd_no_devices NoDevices.cpp)
sd_add_public_library(nd4jcpu sdops sd_no_devices)
if(SD_CUDA)
  sd_add_public_library(nd4jcuda cuda ${SD_CUDA_OBJECTS})
endif()
