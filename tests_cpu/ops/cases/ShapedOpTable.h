// One row for each op that is not a function of one or two broadcast operands.
#pragma once

#include "support/Calls.h"

namespace sd::test {

struct ShapedCall {
  Arrays inputs;
  Args args;
  Arrays expected;
  double ulps = 0;
  /// As for ulpsBetween.
  Value least = 0;
  bool signedZeros = true;
  /// An input whose shape a graph must know, or -1.
  int constantInput = -1;

  testing::AssertionResult gives(size_t output, const NDArray& actual) const {
    return matches(actual, expected[output], ulps, signedZeros, least);
  }
};

struct ShapedOpRow {
  /// A graph's gradient is checked for the last three, and the op's `_bp` for the last two.
  enum class Gradient { None, InGraphs, Linear, Curved };

  std::string name;
  /// A random call on data of the given type, with its outputs worked out by a naive loop.
  ShapedCall (*draw)(DataType type, Random& random);
  Gradient gradient = Gradient::None;
  /// Whether its `_bp` takes g after the lists, and not before.
  bool takesGLast = false;

  size_t firstOperand() const { return name == "select" || name == "fill" ? 1 : 0; }
  /// Whether input 1 must be from 0 to 1.
  bool takesProbabilities() const { return name.ends_with("cross_entropy"); }
  bool hasGradientOp() const { return gradient >= Gradient::Linear; }
};

const std::vector<ShapedOpRow>& shapedOpTable();

}  // namespace sd::test
