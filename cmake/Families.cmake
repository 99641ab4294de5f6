# The families of element math, each of which a back end compiles by itself. loops/Families.h lists them.
set(family_list ${PROJECT_SOURCE_DIR}/loops/Families.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${family_list})
file(READ ${family_list} SD_FAMILIES)
string(REGEX MATCHALL "\n  FAMILY\\([A-Za-z]+" SD_FAMILIES "${SD_FAMILIES}")
list(TRANSFORM SD_FAMILIES REPLACE ".*\\(" "")

# Instrumenting them all would double the build. This one takes in the loops that all share: on elements, and on rows.
set(SD_SANITIZED_FAMILIES Basics CACHE STRING "The families of element math that the sanitizers see")

# An object library PREFIX_<family> of SOURCE for each family, linked to the further arguments. Their names go to RESULT.
function(sd_add_families result prefix source)
  foreach(family IN LISTS SD_FAMILIES)
    add_library(${prefix}_${family} OBJECT ${source})
    target_compile_definitions(${prefix}_${family} PRIVATE SD_FAMILY=${family}
                               SD_FAMILY_HEADER="loops/families/${family}-inl.h")
    target_link_libraries(${prefix}_${family} PRIVATE ${ARGN})
    set_target_properties(${prefix}_${family} PROPERTIES UNITY_BUILD OFF)
    if(NOT family IN_LIST SD_SANITIZED_FAMILIES)
      set_target_properties(${prefix}_${family} PROPERTIES SD_UNSANITIZED ON)
    endif()
  endforeach()
  list(TRANSFORM SD_FAMILIES PREPEND ${prefix}_ OUTPUT_VARIABLE targets)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
