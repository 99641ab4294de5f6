// Chooses the types in which an op computes and hands it to the loops.
#pragma once

#include "loops/Job.h"
#include "loops/KernelTable.h"
#include "sd/Kernels.h"

namespace sd {

/// The type of the result of operands whose promoted type is `promoted`.
DataType resultTypeOf(DataType promoted, ResultType rule);

constexpr bool isArithmetic(ResultType rule) { return rule == ResultType::Promoted || rule == ResultType::Float; }

/// The type that a number takes beside an array: the array's, if that can stand for it, and else its own. For
/// arithmetic, float32 takes the place of a 16-bit float that would round it.
DataType typeOfNumber(const NDArray& number, DataType beside, bool forArithmetic);

/// z = op(inputs), for one or two operands, or a condition and two operands. z's shape must have been checked.
void runForward(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& z);

/// The gradients for the operands among `inputs`. g must have the result's shape and each gradient its operand's.
void runGradients(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& g, const NDArray* dx,
                  const NDArray* dy);

/// Whether the call compares a signed integer with uint64, which takes several jobs.
bool comparesAcrossSigns(const Kernels& kernels, ListView<const NDArray*> inputs);

/// The job that any other call comes to. Only shapes and types are looked at.
Job forwardJob(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& z);
Job gradientJob(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& g, const NDArray* dx,
                const NDArray* dy);

/// Whether the job's wanted outputs depend on an input.
bool readsInput(const Job& job, int input);

/// Refuses a gradient for an operand of integers or bools, or into such an array.
void requireFloatGradient(const NDArray& operand, const NDArray* gradient);

/// A new array for op(x, y).
NDArray evaluateBroadcast(const Kernels& kernels, const NDArray& x, const NDArray& y);

}  // namespace sd
