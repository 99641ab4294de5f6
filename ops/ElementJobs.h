// Chooses the types in which an elementwise call computes, and makes its job.
#pragma once

#include "loops/kernels/Job.h"
#include "ops/PartialShape.h"
#include "sd/Kernels.h"

namespace sd {

/// The inputs of a functor: its conditions, and then one operand or two.
struct ElementInputs {
  ListView<PartialShape> all;
  int conditions = 0;

  const PartialShape& x() const { return all[conditions]; }
  const PartialShape& y() const { return all.back(); }
};

constexpr bool isArithmetic(ResultType rule) { return rule == ResultType::Promoted || rule == ResultType::Float; }

PartialShape resultShape(const ElementInputs& inputs, ResultType rule);

/// Whether the call compares a signed integer with uint64, which takes several jobs.
bool comparesAcrossSigns(ResultType rule, const ElementInputs& inputs);
void compareAcrossSigns(const Kernels& kernels, const ElementInputs& operands, const NDArray& z);

/// The job that any other call comes to. Only shapes and types are looked at, and z's must have been checked.
Job forwardJob(const Kernels& kernels, const ElementInputs& inputs, const NDArray& z);

/// g must have the result's shape, and each gradient its operand's.
Job gradientJob(const Kernels& kernels, const ElementInputs& inputs, const NDArray& g, const NDArray* dx,
                const NDArray* dy);

/// Refuses a gradient for an operand of integers or bools, or into such an array.
void requireFloatGradient(DataType operand, const NDArray* gradient);

/// The type that a number takes beside an array: the array's, if that can stand for it, and else its own. For
/// arithmetic, float32 takes the place of a 16-bit float that would round it.
DataType typeOfNumber(const NDArray& number, DataType beside, bool forArithmetic);

}  // namespace sd
