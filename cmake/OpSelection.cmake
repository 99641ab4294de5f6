# Turns SD_OPS_LIST into the definitions that NOT_EXCLUDED reads. An op and its _bp come and go together.
if(SD_OPS_LIST STREQUAL "")
  return()
endif()

set(known ${SD_OP_NAMES})

string(REGEX REPLACE "-DSD_OPS_LIST=|-DSD_ALL_OPS=[a-zA-Z]*|-DOP_|=true|=1" " " names "${SD_OPS_LIST}")
string(REGEX MATCHALL "[^ ,;'\"]+" names "${names}")
list(TRANSFORM names REPLACE "^OP_" "")
list(TRANSFORM names REPLACE "_bp$" "")
list(TRANSFORM names REPLACE "^(Pow|PowDerivative)$" "Pow;PowDerivative")
if(NOT names)
  message(FATAL_ERROR "The op selection '${SD_OPS_LIST}' names no op")
endif()

target_compile_definitions(sd_internal INTERFACE SD_SELECTED_OPS)
foreach(name IN LISTS names)
  if(NOT name IN_LIST known)
    list(JOIN known ", " known)
    message(FATAL_ERROR "Unknown op '${name}' in the op selection. The ops are: ${known}")
  endif()
  target_compile_definitions(sd_internal INTERFACE OP_${name}=1)
endforeach()
