// One row for each op that is not a function of one or two broadcast operands.
#pragma once

#include "support/Calls.h"

namespace sd::test {

struct ShapedCall {
  Arrays inputs;
  Args args;
  Arrays expected;
  double ulps = 0;
};

struct ShapedOpRow {
  /// A graph's gradient is checked for the last three, and the op's `_bp` for the last two.
  enum class Gradient { None, InGraphs, Linear, Curved };

  std::string name;
  /// A random call on data of the given type, with its outputs worked out by a naive loop.
  ShapedCall (*draw)(DataType type, Random& random);
  Gradient gradient = Gradient::None;

  bool hasGradientOp() const { return gradient >= Gradient::Linear; }
};

const std::vector<ShapedOpRow>& shapedOpTable();

}  // namespace sd::test
