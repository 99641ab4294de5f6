// ONNX's TensorProto, whose elements may lie in another file.
#pragma once

#include <filesystem>
#include <set>

#include "formats/onnx/Proto.h"

namespace sd::importers::onnx {

class TensorReader {
 public:
  explicit TensorReader(const ModelFile& model) : model_(model) {}

  static std::string_view nameOf(std::string_view tensor);
  NDArray read(std::string_view tensor);

 private:
  using Entries = std::map<std::string_view, std::string_view>;

  NDArray readExternal(const ShapeInfo& shape, Entries place);
  std::filesystem::path fileAt(std::string_view location) const;

  const ModelFile& model_;
  std::set<std::filesystem::path> files_;
  Allowance allowance_;
};

}  // namespace sd::importers::onnx
