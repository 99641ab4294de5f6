// One elementwise pass over arrays, whose outputs may receive sums.
#pragma once

#include <array>

#include "loops/kernels/Functor.h"
#include "sd/Device.h"
#include "sd/ShapeInfo.h"

namespace sd {

class NDArray;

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
  /// Every array broadcasts to this shape. An output receives the sum over the axes along which it is broadcast.
  const ShapeInfo* shape;
  int inputCount = 0;
  std::array<JobArray, kMaxInputs> inputs;
  /// An unwanted output has no array.
  std::array<JobArray, kMaxOutputs> outputs = {};
  /// Sums of floats are divided by this before they are rounded.
  double divisor = 1;
  Attributes attributes = {};

  /// Where it runs. Refuses arrays on different devices.
  Device device() const;

  /// The CPU's loop, or null for a copy.
  InnerLoop loop() const {
    return kernels == nullptr ? nullptr : (gradients ? kernels->gradients : kernels->forward)[computeType];
  }
};

bool isSummed(const Job& job, const JobArray& output);

/// Whether the job's wanted outputs depend on an input.
bool readsInput(const Job& job, int input);

/// The time for one element, in additions. Null kernels copy.
Long costOf(const Kernels* kernels, bool gradients, DataType computeType);
inline Long costOf(const Job& job) { return costOf(job.kernels, job.gradients, job.computeType); }

/// Runs the job as if all inputs were read before any output is written. Shapes must have been checked.
void run(const Job& job);

/// As if one after another. If they share a shape, they may take turns on short blocks, which then stay in the cache.
void runInTurn(ListView<Job> jobs);

/// Refuses outputs that overlap themselves or each other. Null entries are passed over.
void requireDistinctElements(ListView<const NDArray*> outputs);

/// Copies and casts `source`, which broadcasts to the shape of `target`.
Job copyJob(const NDArray& source, const NDArray& target);
inline void copyArray(const NDArray& source, const NDArray& target) { run(copyJob(source, target)); }
void fillArray(const NDArray& target, double value);

/// A copy into a broadcast target that adds up in float64, or for an integer sum in 64 bits, and then divides.
Job sumJob(const NDArray& source, const NDArray& target, bool asFloats, Long divisor);

/// The bits that a loop gets for an input of one element on the host.
uint64_t bitsInComputeType(const JobArray& input, DataType computeType);

/// A new dense array of the given type and order, with the same elements on the same device.
NDArray denseCopy(const NDArray& source, DataType type, char order);

}  // namespace sd
