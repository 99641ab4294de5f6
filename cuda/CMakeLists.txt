sd_add_layer(sd_cuda ${SD_CUDA_HOST_SOURCES})
target_compile_definitions(sd_cuda PRIVATE SD_KERNEL_PARTS=${SD_KERNEL_PARTS})
target_link_libraries(sd_cuda PRIVATE CUDA::cudart_static)

add_library(sd_cuda_kernel_options INTERFACE)
target_include_directories(sd_cuda_kernel_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(sd_cuda_kernel_options INTERFACE SD_DEVICE_MATH SD_KERNEL_PARTS=${SD_KERNEL_PARTS}
                           $<FILTER:$<TARGET_PROPERTY:sd_internal,INTERFACE_COMPILE_DEFINITIONS>,EXCLUDE,^HWY>)
# Contraction would change the rounding that the high-and-low arithmetic relies on.
target_compile_options(sd_cuda_kernel_options INTERFACE
                       --fmad=false --expt-relaxed-constexpr --compress-mode=size -Xcompiler=-Wall,-Wextra)

set(objects sd_cuda)
function(sd_add_kernels name source)
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PRIVATE sd_cuda_kernel_options)
  set(objects ${objects} ${name} PARENT_SCOPE)
endfunction()

sd_add_kernels(sd_cuda_rank kernels/RankKernels.cu)
foreach(part IN LISTS SD_KERNEL_PART_NUMBERS)
  sd_add_kernels(sd_cuda_part${part} kernels/ElementKernels.cu)
  target_compile_definitions(sd_cuda_part${part} PRIVATE SD_KERNEL_PART=${part})
endforeach()
# Part 0 is Pow and Pow_bp.
target_compile_options(sd_cuda_part0 PRIVATE -Xptxas=--warn-on-spills,--warning-as-error)

set(SD_CUDA_OBJECTS ${objects} CUDA::cudart_static PARENT_SCOPE)
