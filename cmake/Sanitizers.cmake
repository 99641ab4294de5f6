# AddressSanitizer and UndefinedBehaviorSanitizer, for SD_SANITIZE and SD_FUZZ. Only the library is instrumented.
# SD_IS_SANITIZED is a generator expression that says whether a target is: the property SD_UNSANITIZED exempts one.
set(SD_UNSANITIZED_LAYERS "" CACHE STRING "The layers, such as sd_fitting, that the sanitizers do not see")
set(SD_IS_SANITIZED 0)
if(SD_SANITIZE OR SD_FUZZ)
  set(SD_IS_SANITIZED $<NOT:$<BOOL:$<TARGET_PROPERTY:SD_UNSANITIZED>>>)
  set(SD_LINK_TIME_OPTIMIZATION OFF)
  set(SD_SANITIZER_FLAGS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  if(SD_FUZZ)
    list(APPEND SD_SANITIZER_FLAGS -fsanitize=fuzzer-no-link)
  else()
    # These checks at each use of a pointer double the build. AddressSanitizer still reports a null or stray one.
    list(APPEND SD_SANITIZER_FLAGS -fno-sanitize=null,object-size,pointer-overflow,vptr)
  endif()
  # Instrumented vector math takes too long to optimise further.
  target_compile_options(sd_internal INTERFACE
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,${SD_IS_SANITIZED}>:${SD_SANITIZER_FLAGS};-O1;-g1;-fno-omit-frame-pointer>")
  target_compile_definitions(sd_internal INTERFACE $<${SD_IS_SANITIZED}:SD_INSTRUMENTED>)
  if(SD_FUZZ)
    # The shards that are exempt take clang very long to optimise.
    target_compile_options(sd_internal INTERFACE -O1)
  endif()
  add_link_options(${SD_SANITIZER_FLAGS})
endif()

# Sets RESULT to the CPU's kernel targets, given as the further arguments, in the order in which to link them. Of the
# copies of one template, the linker keeps the first. So a sanitized build starts with instrumented copies of some
# functors' loops, and ends with the exempt targets.
function(sd_put_instrumented_first result)
  add_library(sd_instrumented_loops OBJECT EXCLUDE_FROM_ALL
              ${PROJECT_SOURCE_DIR}/tests_cpu/sanitizers/InstrumentedLoops.cpp)
  target_link_libraries(sd_instrumented_loops PRIVATE sd_kernel_options)
  set_target_properties(sd_instrumented_loops PROPERTIES UNITY_BUILD OFF)
  set(targets ${ARGN})
  if(SD_SANITIZE OR SD_FUZZ)
    foreach(target IN LISTS ARGN)
      get_target_property(exempt ${target} SD_UNSANITIZED)
      if(exempt)
        list(REMOVE_ITEM targets ${target})
        list(APPEND targets ${target})
      endif()
    endforeach()
    list(PREPEND targets sd_instrumented_loops)
  endif()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
