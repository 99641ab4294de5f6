// SameDiff's ops that sdops has no op for, as formulas.
#pragma once

#include "formats/samediff/Tables.h"
#include "ops/Expression.h"

namespace sd::graph::flat {

struct ForeignCall {
  std::vector<ops::Expression> inputs;
  /// A reduction's axes are the I arguments, and a scalar op's number is T argument 0.
  Arguments arguments;

  /// These refuse what the node lacks.
  const ops::Expression& operator[](size_t index) const;
  double t(size_t index) const;
  Long i(size_t index) const;
};

using ForeignOp = ops::Expression (*)(const ForeignCall& call);

/// Null if the node is no such op.
ForeignOp foreignOpOf(const FlatNodeT& node);

}  // namespace sd::graph::flat
