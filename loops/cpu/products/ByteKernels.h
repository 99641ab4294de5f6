// The arithmetic of products of bytes, for this machine's instruction set. Their sums are exact modulo 2^32.
#pragma once

#include "loops/cpu/products/WeightFormats.h"

namespace sd::cpu {

/// What a product of bytes needs beside its factors. Each factor has its zero point subtracted.
struct ByteProduct {
  DataType leftType;
  int leftZero;
  DataType rightType;
  /// One for each column, or with a stride of 0 one for all. It is null if they would all change nothing.
  const uint8_t* rightZeros;
  Long rightZeroStride;
  /// int32 takes the sums. Any other type gets them through float32 and the post-ops.
  DataType resultType;
};

struct ByteKernels {
  FormatKernels format;
  /// Makes a left factor of rows that start with `terms` bytes, and lie `leading` words apart.
  void (*finishRows)(const ByteProduct& product, std::byte* rows, Long count, Long leading, Long terms);
  /// Writes rint(x / scale) + leftZero, within the range of leftType.
  void (*quantize)(const ByteProduct& product, const float* x, float scale, Long count, std::byte* target);
};

const ByteKernels& byteKernels();

}  // namespace sd::cpu
