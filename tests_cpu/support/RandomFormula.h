// A random formula, as a list of op calls that can be built into a graph or run on arrays one by one.
#pragma once

#include "support/Calls.h"

namespace sd::test {

struct RandomFormula {
  enum class Style {
    /// Every type and op, with reductions only where their sums are exact.
    Wild,
    /// Float64, and ops whose slopes are tame for any operand.
    Smooth,
  };

  struct Call {
    std::string op;
    /// Places among the values: the inputs, and then each call's result.
    std::vector<int> operands;
    std::vector<Long> integers = {};
    bool keepDims = false;
  };

  RandomFormula(Random& random, Style style, Long longestExtent);

  /// Every value, by the ops alone.
  Arrays evaluate(Arrays values) const;

  /// Value i is named "v<i>". The inputs are placeholders.
  graph::Graph build() const;
  graph::NamedArrays feeds(Device device = Device::host()) const;

  static std::string nameOf(size_t value) { return std::string("v").append(std::to_string(value)); }

  Arrays inputs;
  std::vector<Call> calls;
};

std::ostream& operator<<(std::ostream& out, const RandomFormula& formula);

}  // namespace sd::test
