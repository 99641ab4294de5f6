# A library of your own ops, and a program that loads it. This folder builds alone, against an installed sdops.
cmake_minimum_required(VERSION 3.25)
project(hypotenuse CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(sdops REQUIRED)
endif()

add_library(hypotenuse MODULE hypotenuse.cpp)
target_link_libraries(hypotenuse PRIVATE sdops::sdops)

add_executable(use_hypotenuse use_hypotenuse.cpp)
target_link_libraries(use_hypotenuse PRIVATE sdops::sdops ${CMAKE_DL_LIBS})
target_compile_definitions(use_hypotenuse PRIVATE PLUGIN="$<TARGET_FILE:hypotenuse>")
add_dependencies(use_hypotenuse hypotenuse)
