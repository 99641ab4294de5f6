#pragma once

#include "ops/OpDefinition.h"
#include "sd/DeclarableOp.h"

namespace sd::ops {

/// The definition that the DECLARE_ macros fill in: a user's descriptor, shape function and body.
class UserDefinition final : public OpDefinition {
 public:
  explicit UserDefinition(const DeclarableOp& op) : op_(op) {}

  const OpDescriptor& descriptor() const override { return *op_.getOpDescriptor(); }
  void infer(const Call& call, Shapes& outputs) const override;
  void runBody(ListView<const NDArray*> inputs, ListView<NDArray*> outputs,
               const Parameters& parameters) const override;
  const Schema& schema() const override { return schemaOf<Arguments>(); }
  bool hasEffects() const override { return true; }
  bool isBuiltIn() const override { return false; }
  const OpDefinition& lasting() const override;

 private:
  void inferFrom(ListView<const NDArray*> inputs, const Arguments& arguments, Shapes& outputs) const;
  void inferFromSamples(const Call& call, bool keepsKnownExtents, Shapes& outputs) const;

  const DeclarableOp& op_;
};

}  // namespace sd::ops
