# A toolchain file for the release: conda-forge's compilers, which link against glibc 2.28, and Debian's libraries.
# tools/build-release.sh puts both below SD_TOOLCHAIN, whose last part is the processor.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SD_TOOLCHAIN)
cmake_path(GET SD_TOOLCHAIN FILENAME processor)
if(NOT processor STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${processor})
endif()

set(CMAKE_C_COMPILER ${SD_TOOLCHAIN}/conda/bin/${processor}-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${SD_TOOLCHAIN}/conda/bin/${processor}-conda-linux-gnu-g++)
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})

set(CMAKE_PREFIX_PATH ${SD_TOOLCHAIN}/debian/usr ${SD_TOOLCHAIN}/debian/usr/lib/${processor}-linux-gnu/cmake)
# Debian's headers depend on flatc, which is unpacked for the target and cannot run here.
set(CMAKE_IGNORE_PATH ${SD_TOOLCHAIN}/debian/usr/bin)
