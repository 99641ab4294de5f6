// Matrix products over arrays.
#pragma once

#include "loops/kernels/Products.h"
#include "sd/NDArray.h"

namespace sd {

/// c = alpha a b + beta c over the last two axes. The three have one rank, and broadcast along the other axes. c
/// receives the sum over those along which it is broadcast.
struct ProductJob {
  /// float32 or float64.
  DataType computeType;
  const NDArray* a;
  const NDArray* b;
  const NDArray* c;
  double alpha = 1;
  double beta = 0;
  /// If it is given, b is one matrix, and needs no elements.
  const PackedFactor* packedB = nullptr;
  Epilogue* epilogue = nullptr;
};

/// Whether a product with one right factor gives the same bits if that is packed. c must be on the host.
bool takesPackedFactor(const ShapeInfo& a, const ShapeInfo& c);

/// Takes arrays of any type, strides and overlap. Those that a kernel cannot use as they lie are copied.
void run(const ProductJob& given);

}  // namespace sd
