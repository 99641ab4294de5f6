// A model in another format's terms, as its reader gives it. Its texts point into the file's bytes.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <variant>

#include "graph/Model.h"

namespace sd::importers {

/// The empty alternative stands for a kind of value that no rule takes, such as a graph.
using Attribute = std::variant<std::monostate, Long, double, std::string_view, DataType, std::vector<Long>,
                               std::shared_ptr<const NDArray>>;

struct ModelFile {
  std::string_view bytes;
  /// Empty for a caller's bytes. A file's are the library's own copy, which may lose each array once that is read.
  std::optional<std::filesystem::path> folder = {};
};

struct ForeignNode {
  std::string op = {};
  std::string_view name = {};
  /// An empty name stands for one that is left out.
  std::vector<std::string_view> inputs = {};
  std::vector<std::string_view> outputs = {};
  std::map<std::string_view, Attribute> attributes = {};
  /// Whether its reader met something unsupported in it.
  bool unreadable = false;
};

/// What the model needs and sdops lacks, such as "the op Conv".
using Unsupported = std::set<std::string>;

/// Thrown for one such thing, by whoever need not know the others.
struct Lack {
  std::string what;
};

struct ForeignGraph {
  /// "ONNX, opset 14".
  std::string format;
  int opset = 0;
  /// In TensorFlow a node's outputs are named after it: `name`, `name:1` and so on.
  bool numbersOutputs = false;

  /// Placeholders, variables and constants.
  std::vector<graph::Value> sources;
  std::vector<ForeignNode> nodes;
  /// With the type and extents that the file declares, if it does; and else with the type INHERIT.
  std::vector<graph::Value> outputs;
  Unsupported unsupported;

  void add(graph::Value source) {
    if (std::ssize(sources) == graph::kMaxVariables) refuse("a graph has at most ", graph::kMaxVariables, " variables");
    sources.push_back(std::move(source));
  }

  void add(ForeignNode node) {
    if (std::ssize(nodes) == graph::kMaxNodes) refuse("a graph has at most ", graph::kMaxNodes, " nodes");
    nodes.push_back(std::move(node));
  }

  /// Runs `work`, notes what it lacks, and says whether it got through.
  template <class Work>
  bool attempt(Work work) try {
    work();
    return true;
  } catch (const Lack& lack) {
    unsupported.insert(lack.what);
    return false;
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
