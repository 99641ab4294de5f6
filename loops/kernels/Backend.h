#pragma once

#include "loops/kernels/DenseRows.h"
#include "loops/kernels/FusedJob.h"
#include "loops/kernels/IndexedRows.h"
#include "loops/kernels/Job.h"
#include "loops/kernels/Products.h"
#include "loops/kernels/SlidingWindows.h"

namespace sd {

/// What runs loops over the arrays in one kind of memory. A refusal leaves the outputs untouched.
class Backend {
 public:
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  /// The job is not empty. No output overlaps an input, except as the very same window. An input of one element may be
  /// on the host.
  virtual void run(const Job& job, Device device) const = 0;

  /// Takes each block through all the jobs, or else does nothing and says so. They are as above, have one shape, and
  /// overlap one another only as the very same windows.
  virtual bool runInBlocks(ListView<Job> /*jobs*/) const { return false; }

  /// There is at least one row. The output overlaps no input, except that a row functor's may be the same.
  virtual void run(FunctorId functor, DataType computeType, DenseRows rows, Device device) const = 0;

  virtual void run(const Products& products, Device device) const = 0;

  /// The list is not empty, and overlaps nothing.
  virtual void run(const IndexedRows& rows, Device device) const = 0;

  // Their outputs are not empty, and overlap nothing.
  virtual void run(const Pooling& pooling, Device device) const = 0;
  virtual void run(const Folding& folding, Device device) const = 0;

  /// Null if it runs each job by itself.
  virtual FusedCompiler fusedCompiler() const = 0;

  /// Writes, for each row of a dense matrix, the element that sorting would put at `rank`, or NaN if the row has one.
  /// Elements have 4 or 8 bytes, and `selected` is a dense vector of the same type.
  virtual void selectRank(const NDArray& rows, Long rank, const NDArray& selected) const = 0;

 protected:
  Backend() = default;
  ~Backend() = default;
};

const Backend& cpuBackend();

/// Null in the CPU library.
const Backend* linkedDeviceBackend();

/// Refuses a GPU in the CPU library.
const Backend& backendFor(Device device);

}  // namespace sd
