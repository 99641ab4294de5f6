sd_add_layer(sd_cuda ${SD_CUDA_HOST_SOURCES} products/Blas.cpp)
target_compile_definitions(sd_cuda PRIVATE SD_DEVICE_MATH SD_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR}
                           SD_CAPABILITIES=${SD_CAPABILITIES})
target_link_libraries(sd_cuda PRIVATE CUDA::cudart_static)

add_library(sd_cuda_kernel_options INTERFACE)
target_include_directories(sd_cuda_kernel_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(sd_cuda_kernel_options INTERFACE SD_DEVICE_MATH
                           $<FILTER:$<TARGET_PROPERTY:sd_internal,INTERFACE_COMPILE_DEFINITIONS>,EXCLUDE,^HWY>)
# Contraction would change the rounding that the high-and-low arithmetic relies on.
target_compile_options(sd_cuda_kernel_options INTERFACE
                       --fmad=false --expt-relaxed-constexpr --compress-mode=size -Xcompiler=-Wall,-Wextra)

add_library(sd_cuda_shared OBJECT ${SD_JOINED_KERNELS}/General.cu ${SD_JOINED_KERNELS}/Ops.cu kernels/Sort.cu)
target_link_libraries(sd_cuda_shared PRIVATE sd_cuda_kernel_options)
set_target_properties(sd_cuda_shared PROPERTIES UNITY_BUILD OFF)
sd_add_shards(shards sd_cuda ${SD_JOINED_KERNELS}/Shard.cu sd_cuda_kernel_options)

set(SD_CUDA_OBJECTS sd_cuda sd_cuda_shared ${shards} CUDA::cudart_static PARENT_SCOPE)
