#pragma once

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {

/// An op whose formula needs to know its inputs' extents and parameters, as one that unrolls a sequence does. A graph
/// keeps the op until it is planned. So it does with the `_bp`, which takes the op's inputs and then each output's
/// gradient, and gives a gradient for each operand of floats.
class ShapedFormula : public BuiltInDefinition {
 public:
  Flow flow() const override { return Flow::Gradient; }
  void gradient(Backward& backward) const override;
  virtual int outputCount(const Parameters& /*parameters*/) const { return descriptor_.getNumberOfOutputs(); }
  /// Emits the operands' gradients from known extents and no outputs. Unless overridden, it goes through the formula.
  virtual void differentiate(Backward& backward) const;

 protected:
  ShapedFormula(const OpRow& row, const Signature& counts);
};

/// Refuses extents that are not all known, as when a graph is differentiated twice.
AxisValues knownExtents(const Expression& x);

/// The slices along the first axis, which may be none, or more than one `unstack` gives.
std::vector<Expression> stepsOf(const Expression& sequence);

}  // namespace sd::ops
