// A model in another format's terms, as its reader gives it. Its texts point into the file's bytes.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <variant>

#include "graph/model/Model.h"

namespace sd::importers {

using graph::Unsupported;

/// Thrown for one unsupported thing, by whoever need not know the others.
struct Lack {
  std::string what;
};

/// Runs `work`, and notes what it lacks.
template <class Work>
void attempt(Unsupported& lacks, Work work) try {
  work();
} catch (const Lack& lack) {
  lacks.insert(lack.what);
}

struct ForeignGraph;

/// A graph inside a node. The values that it takes from outside are the node's last inputs, which it knows by
/// `captures`.
struct Branch {
  std::shared_ptr<const ForeignGraph> graph;
  std::vector<std::string_view> captures = {};
  /// The names of its own inputs, if it is a loop's body.
  std::vector<std::string_view> arguments = {};
};

/// The empty alternative stands for a kind of value that no rule takes, and a Lack for a value of an unsupported type.
using Attribute = std::variant<std::monostate, Lack, Long, double, std::string_view, DataType, std::vector<Long>,
                               std::vector<std::string_view>, std::shared_ptr<const NDArray>, Branch>;

struct ModelFile {
  std::string_view bytes;
  /// Whether the bytes are the library's own copy, which may lose each array once that is read.
  bool isOwnCopy = false;
  std::optional<std::filesystem::path> path = {};
};

/// What the branches of an `if` are told of the values that they capture.
enum class BranchShapes {
  /// A branch need not fit the shapes at which it is not taken, so it meets them only when it is emitted. But if a
  /// rule then lacks a rank, the node is translated again with the shapes.
  HiddenAtFirst,
  // Inside another branch, which alone tries twice
  Hidden,
  Shown,
};

struct ForeignNode {
  std::string op = {};
  std::string_view name = {};
  /// An empty name stands for one that is left out.
  std::vector<std::string_view> inputs = {};
  std::vector<std::string_view> outputs = {};
  std::map<std::string_view, Attribute> attributes = {};
  /// In TensorFlow, the nodes that must run first.
  std::vector<std::string_view> controlInputs = {};
  /// In ONNX, the version of the op set that gives the op its meaning.
  int opset = 0;
  /// What is unsupported in the node itself.
  Unsupported lacks = {};
  /// The path of the PyTorch module that made the node, if the file tells it.
  std::optional<std::string_view> module = {};
  BranchShapes branchShapes = BranchShapes::HiddenAtFirst;
};

struct ForeignGraph {
  /// "ONNX, opset 14".
  std::string format;
  /// In TensorFlow a node's outputs are named after it: `name`, `name:1` and so on.
  bool numbersOutputs = false;

  /// Placeholders, variables and constants.
  std::vector<graph::Value> sources;
  std::vector<ForeignNode> nodes;
  /// With the type and extents that the file declares, if it does; and else with the type INHERIT.
  std::vector<graph::Value> outputs;
  /// What is unsupported in the sources and in the declared outputs, by their names.
  std::map<std::string, Unsupported, std::less<>> valueLacks;
  /// As in graph::NamedModel.
  std::map<std::string, std::string> mergedInto;
  /// Texts that are not in the file, such as the names inside an inlined function.
  std::deque<std::string> texts;

  /// The name under which the graph knows a value's maker: in TensorFlow, that of the node.
  std::string_view keyOf(std::string_view value) const {
    return numbersOutputs ? value.substr(0, value.find(':')) : value;
  }

  /// The keys of a node's outputs. An empty one stands for an output that is left out.
  ListView<std::string_view> keysOf(const ForeignNode& node) const {
    return numbersOutputs ? ListView<std::string_view>(&node.name, 1) : ListView<std::string_view>(node.outputs);
  }

  bool computes(std::string_view value) const {
    return std::ranges::any_of(nodes,
                               [&](const ForeignNode& node) { return std::ranges::count(node.outputs, value) > 0; });
  }

  void add(graph::Value source) {
    if (std::ssize(sources) == graph::kMaxVariables) refuse("a graph has at most ", graph::kMaxVariables, " variables");
    sources.push_back(std::move(source));
  }

  void add(ForeignNode node) {
    if (std::ssize(nodes) == graph::kMaxNodes) refuse("a graph has at most ", graph::kMaxNodes, " nodes");
    nodes.push_back(std::move(node));
  }

  /// Runs `work`, and notes what it lacks under the value's name.
  template <class Work>
  void attemptFor(std::string_view value, Work work) {
    Unsupported lacks;
    attempt(lacks, work);
    if (!lacks.empty()) valueLacks[std::string(value)].merge(lacks);
  }
};

/// Whether an op of either format only gives its first input's elements another name, type or shape.
inline bool passesElementsOn(std::string_view op) { return op == "Identity" || op == "Cast" || op == "Reshape"; }

/// A stored array as a source: floats of rank 1 or more are a variable, and all else is a constant.
inline graph::Value storedValue(std::string_view name, const NDArray& array) {
  const bool isWeight = isFloat(array.dataType()) && array.rankOf() > 0;
  return graph::Value::holding(std::string(name),
                               isWeight ? graph::VariableType::Variable : graph::VariableType::Constant, array);
}

}  // namespace sd::importers
