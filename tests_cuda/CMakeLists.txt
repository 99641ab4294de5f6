set(skipped 77)
set(device_sources DeviceArrayTest.cpp DeviceCApiTest.cpp DeviceCalls.cpp DeviceGraphTest.cpp DeviceKernelsTest.cpp
    DeviceModelTest.cpp DeviceOptimizerTest.cpp)

# A process for each group of suites. The last group has all that the others leave.
function(sd_add_suites program prefix)
  set(groups "All/EveryOp.*" "All/EveryGradient.*" "Layouts/*" ${SD_ACCURACY_SUITES})
  set(names ops gradients layouts accuracy)
  list(JOIN groups ":" all)
  list(APPEND groups "-${all}")
  list(APPEND names rest)
  foreach(name filter IN ZIP_LISTS names groups)
    add_test(NAME ${prefix}.${name} COMMAND ${program} --gtest_filter=${filter} --gtest_brief=1)
    set_tests_properties(${prefix}.${name} PROPERTIES SKIP_RETURN_CODE ${skipped} COST 100)
  endforeach()
endfunction()

# The CUDA back end's own sources and kernels, on a stand-in for the GPU. It needs no toolkit.
add_library(sd_standin_options INTERFACE)
target_include_directories(sd_standin_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR} standin ${PROJECT_SOURCE_DIR})
target_compile_definitions(sd_standin_options INTERFACE SD_STAND_IN SD_DEVICE_MATH SD_CAPABILITIES=80,100)
# Hundreds of kernels compile several times faster when their shared code is not inlined. They read one memory as
# several types.
target_compile_options(sd_standin_options INTERFACE -O1 -fno-inline -fno-strict-aliasing)

find_package(Boost CONFIG REQUIRED COMPONENTS context)
sd_find_sources(sources standin/*.cpp)
add_library(sd_standin_machine OBJECT ${sources})
target_include_directories(sd_standin_machine PRIVATE . standin)
target_link_libraries(sd_standin_machine PRIVATE sd_internal Boost::context)
target_compile_options(sd_standin_machine PRIVATE -O2)

add_library(sd_standin OBJECT ${SD_CUDA_HOST_SOURCES} ${SD_JOINED_KERNELS}/Ops.cpp ${SD_JOINED_KERNELS}/General.cpp)
set_source_files_properties(${SD_JOINED_KERNELS}/General.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(sd_standin PRIVATE sd_internal sd_standin_options)
sd_add_shards(shards sd_standin ${SD_JOINED_KERNELS}/Shard.cpp sd_internal sd_standin_options)
sd_add_library(nd4jstandin sd_standin_machine sd_standin ${shards} Boost::context)

add_executable(sdops_standin_command $<TARGET_OBJECTS:sdops_command>)
target_link_libraries(sdops_standin_command PRIVATE nd4jstandin)

add_executable(sdops_standin_tests ${device_sources} DeviceCommandTest.cpp ReplayTest.cpp StandInTest.cpp)
target_compile_definitions(sdops_standin_tests PRIVATE SD_EXAMPLES="$<TARGET_FILE_DIR:focal_loss>"
                           SD_COMMAND="$<TARGET_FILE:sdops_standin_command>")
add_dependencies(sdops_standin_tests sdops_standin_command box_cox focal_loss gamma_curve gem_pooling)
target_link_libraries(sdops_standin_tests PRIVATE sd_op_suites sd_test_support sd_standin_options nd4jstandin GTest::gmock_main)
sd_add_suites(sdops_standin_tests cuda_standin)
set_tests_properties(cuda_standin.accuracy PROPERTIES DISABLED ${SD_SANITIZE})

if(NOT SD_CUDA)
  # For the linter, which needs a command for each file.
  add_library(sd_device_mains OBJECT EXCLUDE_FROM_ALL DeviceMain.cpp NoGpuTest.cpp ../cuda/products/Blas.cpp)
  target_compile_definitions(sd_device_mains PRIVATE SD_SKIPPED=${skipped} SD_CUDA_MAJOR=0)
  target_link_libraries(sd_device_mains PRIVATE sd_test_support sd_standin_options)
  return()
endif()

add_test(NAME cuda_machine_code COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_machine_code.py $<TARGET_FILE:nd4jcuda>)
set_tests_properties(cuda_machine_code PROPERTIES SKIP_RETURN_CODE ${skipped})

add_executable(sdops_device_tests ${device_sources} DeviceMain.cpp)
target_compile_definitions(sdops_device_tests PRIVATE SD_SKIPPED=${skipped})
target_link_libraries(sdops_device_tests PRIVATE sd_op_suites sd_test_support sdops::cuda CUDA::cudart_static)
sd_add_suites(sdops_device_tests cuda_device)

add_executable(sdops_no_gpu_tests NoGpuTest.cpp)
target_link_libraries(sdops_no_gpu_tests PRIVATE sd_op_suites sd_host_calls sd_test_support sdops::cuda CUDA::cudart_static GTest::gmock_main)
add_test(NAME cuda_no_gpu COMMAND sdops_no_gpu_tests --gtest_filter=NoGpu.*:*Known* --gtest_brief=1)
set_tests_properties(cuda_no_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
