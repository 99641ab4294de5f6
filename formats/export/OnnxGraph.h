// An ONNX model as data, before it becomes bytes.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "graph/model/Model.h"

namespace sd::exporters {

struct OnnxGraph;

/// A type of its own: if all of a variant's types are the standard library's, g++ 12 crashes when a copy of it throws.
struct Subgraph {
  std::shared_ptr<OnnxGraph> graph;
};

struct Attribute {
  std::string_view name;
  std::variant<Long, double, std::string, std::vector<Long>, std::vector<double>, std::vector<std::string>, Subgraph>
      value;
};

using Attributes = std::vector<Attribute>;

/// Its inputs and outputs are places in OnnxModel::values. An input that is left out is graph::kNone.
struct OnnxNode {
  std::string_view op;
  std::vector<int> inputs;
  std::vector<int> outputs;
  Attributes attributes;
};

/// The main graph, or a branch or a body. Those may read the values of the graphs around them.
struct OnnxGraph {
  std::vector<int> inputs;
  std::vector<OnnxNode> nodes;
  std::vector<int> outputs;
};

struct OnnxModel {
  /// The opset of most models. ONNX Runtime runs it from version 1.19 on.
  static constexpr int kUsualOpset = 21;

  int opset = kUsualOpset;
  std::vector<graph::Value> values;
  /// The values whose arrays the file holds.
  std::vector<int> stored;
  OnnxGraph graph;
};

}  // namespace sd::exporters
