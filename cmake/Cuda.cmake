# What the CUDA back end is made of, which its tests on the host need too, and the toolkit for a build with SD_CUDA.
file(GLOB_RECURSE SD_CUDA_HOST_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/*.cpp)
list(FILTER SD_CUDA_HOST_SOURCES EXCLUDE REGEX "/Blas.cpp$")

# Writes cuda/NAME.cu and cuda/NAME.cpp in the build folder, which include the given files. nvcc compiles the first, and
# the stand-in for a GPU the second.
function(sd_join_kernels name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n" OUTPUT_VARIABLE includes)
  list(JOIN includes "" includes)
  foreach(extension cu cpp)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/cuda/${name}.${extension} CONTENT "${includes}")
  endforeach()
endfunction()

# Each file of cuda/ops has a whole kernel.
file(GLOB op_kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/ops/*.cu)
sd_join_kernels(Ops ${op_kernels})
sd_join_kernels(General ${PROJECT_SOURCE_DIR}/cuda/elementwise/GeneralKernel.cu)
sd_join_kernels(Shard ${PROJECT_SOURCE_DIR}/cuda/ShardKernels.cu)
set(SD_JOINED_KERNELS ${PROJECT_BINARY_DIR}/cuda)

if(NOT SD_CUDA)
  if(SD_COMPUTE)
    message(NOTICE "A CPU build ignores the compute capabilities ${SD_COMPUTE}")
  endif()
  return()
endif()

# Machine code for each capability, and PTX for the highest, which a driver can compile for any later GPU.
string(REPLACE "." "" capabilities "${SD_COMPUTE}")
string(REGEX MATCHALL "[^ ,;]+" capabilities "${capabilities}")
if(capabilities STREQUAL "" OR capabilities STREQUAL "all")
  set(capabilities 80 90)
endif()
if(NOT capabilities MATCHES "^[0-9]+(;[0-9]+)*$")
  message(FATAL_ERROR "The compute capabilities must be numbers, such as 80,90, not '${SD_COMPUTE}'")
endif()
list(SORT capabilities COMPARE NATURAL)
list(JOIN capabilities "," SD_CAPABILITIES)
list(POP_BACK capabilities highest)
list(TRANSFORM capabilities APPEND -real)
set(CMAKE_CUDA_ARCHITECTURES ${capabilities} ${highest})

set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CUDA)
# CMake learns this flag in 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
find_package(CUDAToolkit REQUIRED)
