// ONNX's NodeProto and AttributeProto, and the op sets that a model or a function imports.
#pragma once

#include "formats/onnx/TensorReader.h"

namespace sd::importers::onnx {

/// A node as the file has it. Inside a function, its names are local and its attributes may come from the call.
struct StoredNode {
  ForeignNode node;
  bool isStandard;
  std::string_view overload;
  /// For each attribute that comes from the call, the name of the call's.
  std::map<std::string_view, std::string_view> references = {};
};

/// The op's name, after its domain and a dot unless that is ONNX's own.
std::string qualifiedName(std::string_view domain, std::string_view op);

/// The version of ONNX's own op set among a message's imports, which are its field `number`.
std::optional<Long> standardOpsetIn(std::string_view message, uint32_t number);

/// Reading a tensor may drop its bytes from the file's copy, so neither of these may read a message twice. `depth`
/// counts the nodes that the message lies in.
StoredNode readStoredNode(std::string_view message, TensorReader& tensors, int depth = 0);
std::pair<std::string_view, Attribute> readAttribute(std::string_view message, TensorReader& tensors, int depth = 0);

/// A node whose attributes are all there, as the rules take it under the op set `opset`.
ForeignNode finished(StoredNode stored, Long opset);

}  // namespace sd::importers::onnx
