// Between SameDiff's nodes and sdops's ops.
#pragma once

#include "formats/samediff/Tables.h"

namespace sd::graph::flat {

/// What a node of a file means.
struct NodeMeaning {
  enum class Kind { Unsupported, Op, IdentityOfEach, True };

  Kind kind = Kind::Unsupported;
  const ops::OpDefinition* op = nullptr;
  Arguments arguments = {};
  /// Whether the node's `scalar` is its second operand, or the attribute of an op that has only one.
  bool takesScalar = false;
};

/// Where sdops has decomposed a node for SameDiff, it reads the original node again.
inline const FlatNodeT& originalOf(const FlatNodeT& node) { return node.original == nullptr ? node : *node.original; }
const FlatNodeT& originalOf(const FlatNodeT&& node) = delete;

/// The inputs of the node's original.
std::vector<Id> inputsOf(const FlatNodeT& decomposed);

NodeMeaning meaningOf(const FlatNodeT& node, size_t inputCount);

/// Whether SameDiff's form of an op has a number in its node.
bool isScalarOp(const ops::OpDefinition& op);

/// For a message: the op's name and number.
std::string describeOp(const FlatNodeT& node);

/// The op and its arguments, in a form that SameDiff loads if it has one. Returns the inputs that this form takes.
std::vector<int> encodeOp(const Model& model, const Node& node, FlatNodeT& encoded);

}  // namespace sd::graph::flat
