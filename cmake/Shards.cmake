# The shards of element math, each of which a back end compiles by itself. loops/shards/Shards.h lists them.
set(shard_list ${PROJECT_SOURCE_DIR}/loops/shards/Shards.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shard_list})
file(READ ${shard_list} SD_SHARDS)
string(REGEX MATCHALL "\n  SHARD\\([A-Za-z]+" SD_SHARDS "${SD_SHARDS}")
list(TRANSFORM SD_SHARDS REPLACE ".*\\(" "")

# Instrumenting every shard would double the build. InstrumentedLoops.cpp covers the CPU loops that the shards share.
set(SD_SANITIZED_SHARDS Basics CACHE STRING "The shards of element math that the sanitizers see in full")

# An object library PREFIX_<shard> of SOURCE for each shard, linked to the further arguments. Their names go to RESULT.
function(sd_add_shards result prefix source)
  foreach(shard IN LISTS SD_SHARDS)
    add_library(${prefix}_${shard} OBJECT ${source})
    target_compile_definitions(${prefix}_${shard} PRIVATE SD_SHARD=${shard}
                               SD_SHARD_HEADER="loops/shards/${shard}-inl.h")
    target_link_libraries(${prefix}_${shard} PRIVATE ${ARGN})
    set_target_properties(${prefix}_${shard} PROPERTIES UNITY_BUILD OFF)
    if(NOT shard IN_LIST SD_SANITIZED_SHARDS)
      set_target_properties(${prefix}_${shard} PROPERTIES SD_UNSANITIZED ON)
    endif()
  endforeach()
  list(TRANSFORM SD_SHARDS PREPEND ${prefix}_ OUTPUT_VARIABLE targets)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
