#pragma once

#include <functional>

#include "graph/model/NodeBuilder.h"
#include "graph/model/Subgraph.h"

namespace sd::graph {

/// Replaces nodes by formulas. Every value stays, for whoever else reads it.
class Rewriter final : public NodeBuilder {
 public:
  /// A rule returns the expressions that stand for the node's outputs, or none to keep the node.
  using Rule = std::function<ops::Expressions(Rewriter& rewriter, const Node& node)>;

  /// Offers the rule each node in turn. It sees the earlier nodes as they have been rewritten.
  static void rewrite(Subgraph& graph, const Rule& rule);

  const Value& operator[](int value) const { return model.values[value]; }
  ops::Expression at(int value) { return {*this, value}; }

  /// Whether the value's gradient is wanted. A rule must not route its readers round such a value.
  bool isWanted(int value) const { return value < std::ssize(isWanted_) && isWanted_[value]; }
  /// The earlier node that computes a value, or null. It is valid until the rule emits an op.
  const Node* makerOf(int value) const;
  /// That node if it has this op, and the value's gradient is not wanted; and otherwise null. The value may be kNone.
  const Node* makerOf(int value, ops::BuiltIn op) const {
    const Node* node = value == kNone || isWanted(value) ? nullptr : makerOf(value);
    return node != nullptr && node->op == &builtIn(op) ? node : nullptr;
  }

 private:
  explicit Rewriter(Subgraph& graph);

  int addValue(Value value) override;
  void addNode(Node node) override;
  void replace(const Node& node, const ops::Expressions& outputs, size_t firstNode, int firstValue);

  std::vector<bool> isWanted_;
  /// For each value: its node's place, or kNone.
  std::vector<int> makers_;
  /// Of the node in hand, which its replacements take for messages.
  std::string name_;
};

}  // namespace sd::graph
