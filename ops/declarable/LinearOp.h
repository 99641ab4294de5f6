#pragma once

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {

/// An op that is linear in its first input, at least piece by piece, and has kernels for its gradient. Its `_bp` takes
/// that input, g, and then the op's further inputs, which are no operands.
class LinearOp : public BuiltInDefinition {
 public:
  void lower(const BoundCall& call) const final;
  Role roleOf(int input, int inputCount, const Parameters& parameters) const override;

  // The call has the op's own inputs, and the tensor to be written is not empty.
  virtual void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const = 0;
  virtual void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const = 0;

  /// The linear map that holds at the inputs, applied to `change` in place of the first.
  virtual Expression changeAt(std::vector<Expression> inputs, const Expression& change,
                              const Parameters& parameters) const;

  bool gradientReadsOperands() const override { return false; }

 protected:
  explicit LinearOp(const OpRow& row, const Signature& counts = {.inputs = 1});
};

}  // namespace sd::ops
