set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SD_WERROR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/blas)

# Most files take longer to parse their headers than to compile, so each target's files are compiled as one.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# g++ then takes them for headers, and warns of their private types.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

# Contraction would change the rounding that the high-and-low arithmetic relies on.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off>")

# A project that embeds sdops and names no build type still gets fast kernels.
add_compile_options($<$<CONFIG:>:-O3>)

# clang warns of each loop that it was allowed to vectorise and could not.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)

# Inlining across the layers makes a small call much cheaper. The functions marked gnu::flatten are its path.
set(SD_LINK_TIME_OPTIMIZATION ON)

# What every layer of the library compiles with.
add_library(sd_eigen INTERFACE)
target_link_libraries(sd_eigen INTERFACE Eigen3::Eigen)
# Eigen's own threads would change the bits.
target_compile_definitions(sd_eigen INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)

add_library(sd_internal INTERFACE)
target_include_directories(sd_internal INTERFACE ${SD_GENERATED_INCLUDES} ${PROJECT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sd_internal INTERFACE hwy::hwy hwy::hwy_contrib OpenMP::OpenMP_CXX)
# Neither flag changes a value. They let loops with sqrt or a comparison vectorise.
target_compile_options(sd_internal INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition>")
# SSSE3 and SSE4 have no fused multiply-add, and SVE's registers cannot be members of a struct.
target_compile_definitions(sd_internal INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# The development build is for a short wait after an edit. Its library runs only on machines like the one that built it.
if(CMAKE_BUILD_TYPE STREQUAL Dev)
  set(CMAKE_UNITY_BUILD OFF)
  # A program need not be linked again when only the library has changed.
  set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
  target_compile_options(sd_internal INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-march=native>)
  target_compile_definitions(sd_internal INTERFACE HWY_COMPILE_ONLY_STATIC)
endif()

# Sets RESULT to the files below the current folder that match the patterns, so that a new file needs no entry.
function(sd_find_sources result)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(sd_add_layer name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE sd_internal)
  # These loops run over a few axes or arrays, where a vector loop or a call of memmove only costs.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-tree-vectorize;-fno-tree-loop-distribute-patterns>")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # g++ would clear and copy small structs with `rep` instructions, whose start takes a tenth of a small call's time.
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-mstringop-strategy=libcall>)
  endif()
  # Instrumented, they compile in little more than half the time.
  target_compile_options(${name} PRIVATE $<$<BOOL:${SD_SANITIZE}>:-Og>)
  if(name IN_LIST SD_UNSANITIZED_LAYERS)
    set_target_properties(${name} PROPERTIES SD_UNSANITIZED ON)
  endif()
  # -O3 would only lengthen the link.
  target_compile_options(${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<BOOL:${SD_LINK_TIME_OPTIMIZATION}>>:-O2>)
  set_target_properties(${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${SD_LINK_TIME_OPTIMIZATION})
endfunction()
