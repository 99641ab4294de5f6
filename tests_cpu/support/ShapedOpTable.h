// One row for each op that is not a function of one or two broadcast operands.
#pragma once

#include "support/Calls.h"

namespace sd::test {

struct ShapedCall {
  Arrays inputs;
  Args args;
  Arrays expected;
};

struct ShapedOpRow {
  std::string name;
  /// A random call on data of the given type, with its outputs worked out by a naive loop.
  ShapedCall (*draw)(DataType type, Random& random);
  /// Then the op is linear in each of its float inputs, and its `_bp` takes the inputs and g.
  bool differentiable;
};

const std::vector<ShapedOpRow>& shapedOpTable();

}  // namespace sd::test
