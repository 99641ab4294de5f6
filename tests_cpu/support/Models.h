// Writes small ONNX and TensorFlow models, field by field. Arrays are text, as `parse` takes it.
#pragma once

#include <filesystem>
#include <map>
#include <variant>

#include "support/Values.h"

namespace sd::test {

/// A protocol buffer's fields. Joined, they are a message.
std::string integerField(int number, Long value);
std::string bytesField(int number, const std::string& bytes);

struct Tensor {
  std::string text;
};

/// Inside an ONNX function: the value of this attribute of the call.
struct Reference {
  std::string name;
};

/// A graph inside an ONNX node: the `body` of a Model.
struct Inner {
  std::string body;
};

using Names = std::vector<std::string>;
using Attribute = std::variant<Long, double, std::string, Names, Extents, DataType, Tensor, Reference, Inner>;
using Attributes = std::map<std::string, Attribute>;

class Model {
 public:
  static Model onnx(int opset = 21) { return {graph::FileFormat::Onnx, opset}; }
  static Model tensorFlow() { return {graph::FileFormat::TensorFlow, 0}; }

  graph::FileFormat format;
  int opset;
  /// The fields of the graph.
  std::string body = {};
  /// The fields of an ONNX model that define its functions.
  std::string functions = {};

  bool isOnnx() const { return format == graph::FileFormat::Onnx; }

  Model& input(const std::string& name, DataType type, const std::optional<Extents>& extents);
  Model& stored(const std::string& name, const std::string& array);
  /// In TensorFlow, the node has its first output's name. In ONNX, the op may be "domain.op" and "op:overload".
  Model& node(const std::string& op, const Names& inputs, const Names& outputs, const Attributes& attributes = {});
  Model& output(const std::string& name, const std::optional<Extents>& extents = {});
  Model& with(const std::string& fields);
  /// A function with the nodes and the opset of `definition`. Its name is written as an op's is.
  Model& function(const std::string& name, const Names& inputs, const Names& outputs, const Model& definition,
                  const Attributes& defaults = {});

  std::string bytes() const;
  graph::Graph load() const;
};

graph::Graph graphOf(const std::string& bytes, graph::FileFormat format);
/// Of all the variables, or of those of one kind.
Names namesOf(const std::vector<graph::Variable>& variables, std::optional<graph::VariableType> kind = {});

/// A new folder, which goes when this does.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path write(const std::string& name, const std::string& bytes) const;

  std::filesystem::path path;
};

std::string contentsOf(const std::filesystem::path& file);
std::string bytesOf(const NDArray& array);

}  // namespace sd::test
