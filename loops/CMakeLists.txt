sd_find_sources(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/ShardKernels.cpp$")
# A file with vector loops is compiled by itself: Highway includes it once for each instruction set. So is one that
# uses Eigen, whose loops the layers' options would slow.
foreach(source IN LISTS sources)
  file(STRINGS ${source} marks REGEX "HWY_TARGET_INCLUDE|#include <Eigen/")
  if(marks)
    list(APPEND vectorized ${source})
  endif()
endforeach()
list(REMOVE_ITEM sources ${vectorized})
sd_add_layer(sd_loops ${sources})

# For vectorised loops, most of them compiled once for each instruction set. Link-time optimisation gains nothing here.
add_library(sd_kernel_options INTERFACE)
target_link_libraries(sd_kernel_options INTERFACE sd_internal)
# On x86, g++ otherwise leaves the long chains of the math one after the other. Interleaved, they run 5% faster.
target_compile_options(sd_kernel_options INTERFACE
  "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:${SD_IS_SANITIZED}>>:-fschedule-insns;-fsched-pressure>")
# The check of scopes would keep each vector in memory, and inlined checks make the build half as long again.
target_compile_options(sd_kernel_options INTERFACE "$<$<AND:$<CXX_COMPILER_ID:GNU>,${SD_IS_SANITIZED}>:\
-fno-sanitize-address-use-after-scope;--param=asan-instrumentation-with-call-threshold=0>")

sd_add_shards(shards sd_kernels cpu/ShardKernels.cpp sd_kernel_options)
add_library(sd_kernels OBJECT ${vectorized})
target_link_libraries(sd_kernels PRIVATE sd_kernel_options sd_eigen)
set_target_properties(sd_kernels PROPERTIES UNITY_BUILD OFF)
# Winograd's transforms have more values than there are registers, and interleaving makes g++ spill them.
set_source_files_properties(cpu/convolution/WinogradKernels.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
# g++ would copy the tables of Highway's Compress to the stack on each call.
set_source_files_properties(cpu/order/Sort.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fmerge-all-constants>)
sd_put_instrumented_first(objects ${shards} sd_kernels)
set(SD_KERNEL_OBJECTS ${objects} PARENT_SCOPE)
