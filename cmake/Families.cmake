# The families of element math, each of which a back end compiles by itself. loops/Families.h lists them.
set(family_list ${PROJECT_SOURCE_DIR}/loops/Families.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${family_list})
file(READ ${family_list} SD_FAMILIES)
string(REGEX MATCHALL "\n  FAMILY\\([A-Za-z]+" SD_FAMILIES "${SD_FAMILIES}")
list(TRANSFORM SD_FAMILIES REPLACE ".*\\(" "")

# An object library PREFIX_<family> of SOURCE for each family, linked to the further arguments. Their names go to RESULT.
function(sd_add_families result prefix source)
  foreach(family IN LISTS SD_FAMILIES)
    add_library(${prefix}_${family} OBJECT ${source})
    target_compile_definitions(${prefix}_${family} PRIVATE SD_FAMILY=${family}
                               SD_FAMILY_HEADER="loops/math/${family}-inl.h")
    target_link_libraries(${prefix}_${family} PRIVATE ${ARGN})
    # The checks of scopes and pointers keep every temporary in memory, which more than doubles the build. Bounds and
    # arithmetic are still checked, and one family keeps every check, for the loops that all share.
    if(SD_SANITIZE AND NOT family STREQUAL Arithmetic)
      target_link_libraries(${prefix}_${family} PRIVATE sd_fewer_checks)
    endif()
  endforeach()
  list(TRANSFORM SD_FAMILIES PREPEND ${prefix}_ OUTPUT_VARIABLE targets)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
