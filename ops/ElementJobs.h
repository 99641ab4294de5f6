// Chooses the types in which an elementwise call computes, and makes its job.
#pragma once

#include "loops/kernels/Lowering.h"
#include "ops/PartialShape.h"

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

/// Lowers z = functor(inputs). `tensors` has those of the inputs first, and z's shape must have been checked.
void lowerElementwise(Lowering& lowering, const Kernels& loops, const ElementInputs& inputs, ListView<Tensor> tensors,
                      const Tensor& z, const Attributes& attributes = {});
void lowerElementwise(Lowering& lowering, FunctorId functor, ListView<Tensor> tensors, const Tensor& z);

/// The job of an arithmetic functor on two tensors.
Job binaryJob(FunctorId functor, const Tensor& x, const Tensor& y, const Tensor& z);

/// g must have the result's shape, and each gradient its operand's.
Job gradientJob(const Kernels& loops, const ElementInputs& inputs, ListView<Tensor> tensors, const Tensor& g,
                const Tensor* dx, const Tensor* dy);

/// Refuses a gradient for an operand of integers or bools, or into such a tensor. A null one is not wanted.
void requireFloatGradient(DataType operand, const Tensor* gradient);
void requireFloatGradient(DataType type);

/// The type that a number takes beside an array: the array's, if that can stand for it, and else its own. For
/// arithmetic, float32 takes the place of a 16-bit float that would round it.
DataType typeOfNumber(const NDArray& number, DataType beside, bool forArithmetic);

}  // namespace sd
