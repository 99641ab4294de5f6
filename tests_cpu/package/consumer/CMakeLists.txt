cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(sdops GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(sdops)
else()
  find_package(sdops 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE sdops::sdops)
