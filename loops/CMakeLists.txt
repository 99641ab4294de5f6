sd_add_layer(sd_loops
  Job.cpp
  Plan.cpp
  cpu/CpuBackend.cpp
  cpu/Pass.cpp
  cpu/Route.cpp
  cpu/Schedule.cpp
)

# Compiled once for each instruction set. They are reached through pointers, so link-time optimisation gains nothing.
add_library(sd_kernels OBJECT
  cpu/KernelTable.cpp
  cpu/Converters.cpp
  cpu/Planes.cpp
  cpu/Selection.cpp
  cpu/Sums.cpp
  cpu/Team.cpp
)
target_link_libraries(sd_kernels PRIVATE sd_internal)
