#pragma once

#include "loops/Plan.h"

namespace sd {

/// What runs loops over the arrays in one kind of memory. A refusal leaves the outputs untouched.
class Backend {
 public:
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  /// No output overlaps an input, except as the very same window.
  virtual void run(const Job& job, const Plan& plan) const = 0;

  /// Writes, for each row of a dense matrix, the element that sorting would put at `rank`, or NaN if the row has one.
  /// Elements have 4 or 8 bytes, and `selected` is a dense vector of the same type.
  virtual void selectRank(const NDArray& rows, Long rank, const NDArray& selected) const = 0;

 protected:
  Backend() = default;
  ~Backend() = default;
};

const Backend& cpuBackend();

}  // namespace sd
