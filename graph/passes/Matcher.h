#pragma once

#include "graph/passes/Rewriter.h"

namespace sd::graph {

/// Looks for a formula in the nodes that lead to one float value, all of whose arithmetic is in that value's type.
///
/// Each function takes a value, which may be kNone, and gives what it finds there, or kNone. So calls nest, and a
/// pattern needs one test at its end.
class Matcher {
 public:
  /// Whether a node has one output, which is a float.
  static bool suits(const Rewriter& rewriter, const Node& node);

  Matcher(Rewriter& rewriter, const Node& root)
      : graph(rewriter), z(root.outputs[0]), type(rewriter[z].type), root_(root) {}

  Rewriter& graph;
  /// The root's output, and its type.
  const int z;
  const DataType type;

  /// The node that computes the value by `op`, or null.
  const Node* makerOf(int value, ops::BuiltIn op) const;
  /// An input of that node.
  int input(int value, ops::BuiltIn op, size_t index = 0) const;
  /// A constant of one element. A vector may count too, beside an array that is known to have an axis.
  std::optional<double> numberIn(int value, int highestRank = 0) const;
  /// The two sides of a sum with a number.
  std::pair<int, double> plusNumber(int value, int highestRank = 0) const;

  /// An op in the root's place, or nothing if the build lacks that op.
  ops::Expressions replacement(ops::BuiltIn op, const std::vector<int>& inputs,
                               const ops::Parameters& parameters) const;

 private:
  const Node& root_;
};

inline int either(int one, int other) { return one == kNone ? other : one; }

}  // namespace sd::graph
