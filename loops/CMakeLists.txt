sd_add_layer(sd_loops
  IndexJob.cpp
  Job.cpp
  Plan.cpp
  ProductJob.cpp
  RowJob.cpp
  WindowJob.cpp
  cpu/BlockProgram.cpp
  cpu/CpuBackend.cpp
  cpu/FunctorTable.cpp
  cpu/Helper.cpp
  cpu/PackedFactor.cpp
  cpu/Pass.cpp
  cpu/ProductPass.cpp
  cpu/Route.cpp
  cpu/RowPass.cpp
  cpu/Schedule.cpp
  cpu/Team.cpp
  cpu/TileCopy.cpp
  cpu/VectorProducts.cpp
)

# For vectorised loops, most of them compiled once for each instruction set. Link-time optimisation gains nothing here.
add_library(sd_kernel_options INTERFACE)
target_link_libraries(sd_kernel_options INTERFACE sd_internal)
# On x86, g++ otherwise leaves the long chains of the math one after the other. Interleaved, they run 5% faster.
target_compile_options(sd_kernel_options INTERFACE
  "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:${SD_IS_SANITIZED}>>:-fschedule-insns;-fsched-pressure>")
# The check of scopes would keep each vector in memory, and inlined checks make the build half as long again.
target_compile_options(sd_kernel_options INTERFACE "$<$<AND:$<CXX_COMPILER_ID:GNU>,${SD_IS_SANITIZED}>:\
-fno-sanitize-address-use-after-scope;--param=asan-instrumentation-with-call-threshold=0>")

sd_add_families(families sd_kernels cpu/FamilyKernels.cpp sd_kernel_options)
add_library(sd_kernels OBJECT
  cpu/Converters.cpp
  cpu/IndexPass.cpp
  cpu/Planes.cpp
  cpu/ProductKernels.cpp
  cpu/RandomBits.cpp
  cpu/Repeats.cpp
  cpu/Selection.cpp
  cpu/Sums.cpp
  cpu/WindowPass.cpp
)
target_link_libraries(sd_kernels PRIVATE sd_kernel_options)
# Highway includes each file once for each instruction set.
set_target_properties(sd_kernels PROPERTIES UNITY_BUILD OFF)
set(SD_KERNEL_OBJECTS ${families} sd_kernels PARENT_SCOPE)
