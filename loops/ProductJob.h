// Matrix products over arrays.
#pragma once

#include "sd/NDArray.h"

namespace sd {

/// c = alpha a b + beta c over the last two axes. The three have one rank, and broadcast along the other axes. c
/// receives the sum over those along which it is stretched.
struct ProductJob {
  /// float32 or float64.
  DataType computeType;
  NDArray a;
  NDArray b;
  NDArray c;
  double alpha = 1;
  double beta = 0;
};

/// Takes arrays of any type, strides and overlap. Those that a kernel cannot use as they lie are copied.
void run(const ProductJob& given);

}  // namespace sd
