// One elementwise pass over arrays. Every op but percentile comes down to jobs.
#pragma once

#include <array>

#include "sd/Kernels.h"

namespace sd {

inline constexpr int kMaxInputs = 4;
inline constexpr int kMaxOutputs = 2;

struct JobArray {
  const NDArray* array;
  /// Values are rounded to this type between the array and the loop.
  DataType via;
  /// An input of one element that the loop reads only at the start of its block.
  bool uniform = false;
};

struct Job {
  Job(const Kernels* opKernels, const ShapeInfo& fullShape) : kernels(opKernels), shape(&fullShape) {}

  /// Null copies input 0 to output 0.
  const Kernels* kernels;
  bool gradients = false;
  /// What the loop reads and what it writes.
  DataType computeType = DataType::INHERIT;
  DataType termType = DataType::INHERIT;
  /// Every array broadcasts to this shape. An output receives the sum over the axes along which it is stretched.
  const ShapeInfo* shape;
  int inputCount = 0;
  std::array<JobArray, kMaxInputs> inputs;
  /// An unwanted output has no array.
  std::array<JobArray, kMaxOutputs> outputs = {};
  /// Sums of floats are divided by this before they are rounded.
  double divisor = 1;

  /// Where it runs. Refuses arrays on different devices.
  Device device() const;

  /// The CPU's loop, or null for a copy.
  InnerLoop loop() const {
    return kernels == nullptr ? nullptr : (gradients ? kernels->gradients : kernels->forward)[computeType];
  }
};

/// Runs the job as if all inputs were read before any output is written. Shapes must have been checked.
void run(const Job& job);

/// Refuses outputs that overlap themselves or each other. Null entries are passed over.
void requireDistinctElements(ListView<const NDArray*> outputs);

/// Copies and casts `source`, which broadcasts to the shape of `target`.
Job copyJob(const NDArray& source, const NDArray& target);
inline void copyArray(const NDArray& source, const NDArray& target) { run(copyJob(source, target)); }

/// The bits that a loop gets for an input of one element on the host.
uint64_t bitsInComputeType(const JobArray& input, DataType computeType);

/// A new dense array of the given type and order, with the same elements on the same device.
NDArray denseCopy(const NDArray& source, DataType type, char order);

}  // namespace sd
