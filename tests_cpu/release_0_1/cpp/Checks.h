#pragma once

#include <gtest/gtest.h>
#include <sd/sdops.h>

#include <cfloat>
#include <cmath>
#include <sstream>
#include <string>
#include <vector>

namespace release {

using Values = std::vector<double>;
using Extents = std::vector<sd::Long>;

inline sd::NDArray vectorOf(const Values& values) {
  return sd::NDArray::create<double>({static_cast<sd::Long>(values.size())}, values);
}

inline sd::NDArray matrix() { return sd::NDArray::create<float>({2, 3}, {1, 2, 3, 4, 5, 6}); }

inline Values valuesOf(const sd::NDArray& array) { return array.toVector<double>(); }

inline Extents listOf(sd::ListView<sd::Long> items) { return {items.begin(), items.end()}; }

template <class T>
std::string printed(const T& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

/// `ulps` are those of float64.
inline testing::AssertionResult holds(const sd::NDArray& array, const Values& expected, double ulps = 0) {
  const Values actual = valuesOf(array);
  bool same = actual.size() == expected.size();
  for (size_t i = 0; same && i < actual.size(); ++i) {
    same = std::abs(actual[i] - expected[i]) <= ulps * DBL_EPSILON * std::abs(expected[i]);
  }
  if (same) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(actual) << " is not "
                                     << testing::PrintToString(expected);
}

}  // namespace release
