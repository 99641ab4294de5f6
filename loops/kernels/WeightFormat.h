#pragma once

#include "sd/DataType.h"

namespace sd {

/// How a CPU keeps the right factor of a product packed, and so how it multiplies by it.
enum class WeightFormat {
  // A weight in its own type. The left factor and the sums are float64 beside the first, and float32 beside the others.
  Float64,
  Float32,
  Float16,
  BFloat16,
  Int8,
  // Both factors are narrow. A word of 32 bits has several consecutive terms, which one instruction multiplies and
  // adds.
  BFloat16Pairs,  ///< with float32 sums
  ByteQuads,      ///< with int32 sums
};

/// The format in which a weight of the type `stored` takes the least room, in a product that computes in `computeType`.
constexpr WeightFormat formatOf(DataType stored, DataType computeType) {
  if (computeType == DataType::DOUBLE) return WeightFormat::Float64;
  if (stored == DataType::HALF) return WeightFormat::Float16;
  if (stored == DataType::BFLOAT16) return WeightFormat::BFloat16;
  return stored == DataType::INT8 ? WeightFormat::Int8 : WeightFormat::Float32;
}

/// Whether the format's terms are grouped into words. Such a weight cannot be unpacked.
constexpr bool hasWords(WeightFormat format) { return format >= WeightFormat::BFloat16Pairs; }

/// Whether this CPU has instructions for BFloat16Pairs.
bool multipliesBFloat16();

}  // namespace sd
