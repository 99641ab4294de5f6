# Writes the op table without its comments and the ops' fields, as the public header sd/OpTable.inc. Nearly every source
# includes that, so an edit to a formula then rebuilds only ops/declarable/Table.cpp.
set(SD_GENERATED_INCLUDES ${PROJECT_BINARY_DIR}/include)

file(READ ${PROJECT_SOURCE_DIR}/optable/Table.inc table)
file(GLOB groups ${PROJECT_SOURCE_DIR}/optable/*.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${groups})
foreach(group IN LISTS groups)
  cmake_path(GET group FILENAME name)
  file(READ ${group} rows)
  string(REPLACE "#include \"${name}\"" "${rows}" table "${table}")
endforeach()

string(REGEX REPLACE "(^|\n)//[^\n]*" "" table "${table}")
string(REGEX MATCHALL "\nSD_OP\\([A-Za-z0-9_]+" SD_OP_NAMES "${table}")
list(TRANSFORM SD_OP_NAMES REPLACE ".*\\(" "")
string(REGEX REPLACE "\nSD_OP\\(([A-Za-z0-9_]+, [A-Za-z0-9]+, [A-Za-z0-9]+)[^\n]*(\n [^\n]*)*" "\nSD_OP(\\1)" table "${table}")
string(REGEX REPLACE "\n+" "\n" table "${table}")
file(CONFIGURE OUTPUT ${SD_GENERATED_INCLUDES}/sd/OpTable.inc @ONLY
     CONTENT "// The signatures of the built-in ops, from optable/Table.inc. They are no part of the API.${table}")
