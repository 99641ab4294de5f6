find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

add_library(sd_importers OBJECT
  Draft.cpp
  Idioms.cpp
  Load.cpp
  Npy.cpp
  Parameters.cpp
  Rule.cpp
  Summary.cpp
  Tensors.cpp
  Translate.cpp
  onnx/Functions.cpp
  onnx/Initializers.cpp
  onnx/NodeReader.cpp
  onnx/Read.cpp
  onnx/Rules.cpp
  onnx/TensorReader.cpp
  tensorflow/Read.cpp
  tensorflow/Rules.cpp
  tensorflow/Statistics.cpp
)
target_link_libraries(sd_importers PRIVATE sd_internal)
target_include_directories(sd_importers SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
# A load's time goes to copying weights, so this is built for a short build and a small library.
target_compile_options(sd_importers PRIVATE $<$<CONFIG:Release>:-Os>)
