// A copy of a graph as a function of one vector, which can be rewritten and differentiated without touching the user's.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "graph/model/Model.h"
#include "graph/model/NodeBuilder.h"

namespace sd::fitting {

struct Formula {
  /// The losses' or the residuals' elements in a row, as a function of the parameters. The names in `fed` stay
  /// placeholders, and the other variables become constants.
  Formula(graph::Model whole, const std::vector<int>& given, const std::vector<int>& fitted,
          const graph::NamedArrays& fed);

  graph::Model model;
  /// A float64 placeholder: the parameters' elements, and then whatever else a run takes.
  int arguments;
  Long argumentCount = 0;
  std::vector<int> data;
  /// Each in its variable's shape.
  std::vector<int> parameters;
  /// Each in its own shape.
  std::vector<int> terms;
  /// A float64 vector: at first, the elements of all the terms.
  int result;
  /// For a derivative along a direction: the last of the arguments, which are that direction.
  int direction = graph::kNone;

  /// Drops the nodes that neither the result nor the parameters need.
  void prune();

  /// A graph that has the values. It returns their names, and that of `arguments` in front.
  std::pair<graph::Graph, std::vector<std::string>> toGraph(std::vector<int> values) const;
};

/// A copy of the model. Refuses a name in `fed` that is no placeholder's or variable's.
graph::NamedModel copyToFeed(graph::SharedModel& shared, const graph::NamedArrays& fed);

/// For each value: whether its elements follow from those of the sources. Lending a shape does not count.
std::vector<bool> dependentsOf(const graph::Model& model, ListView<int> sources);

inline bool isAny(const graph::Node& node, ListView<ops::BuiltIn> ops) {
  return std::ranges::any_of(ops, [&](ops::BuiltIn op) { return node.op == &ops::builtIn(op); });
}

/// Whether a node only passes its inputs' elements on, perhaps with the other sign.
inline bool onlyMoves(const graph::Node& node) {
  using enum ops::BuiltIn;
  return isAny(node, {neg, identity, cast, reshape, concat});
}

/// Appends nodes to a formula. To change nodes, take them all out and put them back one by one, each reading what has
/// replaced its inputs.
class Editor final : public graph::NodeBuilder {
 public:
  explicit Editor(Formula& formula) : NodeBuilder(formula.model), formula_(formula) {}

  /// The value, or what has replaced it.
  ops::Expression operator[](int value);
  void replace(int value, const ops::Expression& by) { replacements_[value] = by.value; }
  std::vector<graph::Node> takeNodes() { return std::exchange(formula_.model.nodes, {}); }
  void putBack(graph::Node node);

  /// A value that takes the next of the arguments.
  ops::Expression newArgument(DataType type, ListView<Long> extents);
  /// The values' elements in a row, in float64.
  ops::Expression joined(ListView<int> values);
  /// The gradients of the sum of a value's elements.
  std::vector<int> gradients(const ops::Expression& loss, const std::vector<int>& wanted);

 private:
  int addValue(graph::Value value) override { return model.add(std::move(value)); }
  void addNode(graph::Node node) override { model.nodes.push_back(std::move(node)); }

  Formula& formula_;
  std::unordered_map<int, int> replacements_;
};

}  // namespace sd::fitting
