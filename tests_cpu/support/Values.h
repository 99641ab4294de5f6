// Reads, writes and rounds elements without the library's loops. A long double holds every value of every type.
#pragma once

#include <gtest/gtest.h>
#include <sd/sdops.h>

#include <limits>
#include <string>
#include <vector>

namespace sd::test {

using Value = long double;
using Values = std::vector<Value>;
using Extents = std::vector<Long>;

inline constexpr DataType kFloat = DataType::FLOAT32;
inline constexpr Value kInf = std::numeric_limits<Value>::infinity();
inline constexpr Value kNaN = std::numeric_limits<Value>::quiet_NaN();

struct FloatFormat {
  int digits;
  /// Finite values are below 2^maxExponent.
  int maxExponent;
};

FloatFormat formatOf(DataType type);
bool isSignedInteger(DataType type);
Value lowestOf(DataType type);
Value highestOf(DataType type);

/// The distance between a float type's values at this magnitude.
Value ulpAt(DataType type, Value value);

/// What a cast gives: floats round to nearest even; for an integer type, integers wrap and floats saturate.
Value castTo(DataType type, Value value, bool fromInteger = false);
Value wrapTo(DataType type, __int128_t value);

/// |actual - exact| in ULP of the exact value, or of `least` if that is larger. Infinity counts as the value after the
/// largest.
Value ulpsBetween(DataType type, Value actual, Value exact, Value least = 0);

bool sameBits(Value a, Value b);

/// Elements in C order.
Values valuesOf(const NDArray& array);
/// Repeats the values if there are too few.
void setValues(const NDArray& array, const Values& values);
NDArray arrayOf(DataType type, const Extents& extents, const Values& values);

/// From text such as "float32[2,3] 1 2 -inf"; values repeat to fill the shape.
NDArray parse(const std::string& text);

Extents extentsOf(const NDArray& array);
Long lengthOf(const Extents& extents);

/// For each element of `whole` in C order, the index of the element of `part` that broadcasts to it.
std::vector<size_t> broadcastIndices(const Extents& part, const Extents& whole);

/// Same type and shape, and values within `ulps`. With `signedZeros`, a zero must have the expected sign.
testing::AssertionResult matches(const NDArray& actual, const NDArray& expected, double ulps = 0,
                                 bool signedZeros = true, Value least = 0);

inline testing::AssertionResult matches(const NDArray& actual, const std::string& expected, double ulps = 0) {
  return matches(actual, parse(expected), ulps);
}

}  // namespace sd::test
