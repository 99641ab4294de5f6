// Measures an op's worst error against the oracle, on every instruction set.
#pragma once

#include <functional>

#include "support/Calls.h"

namespace sd::test {

/// Draws one element's inputs. They are rounded to the type afterwards.
using Sampler = std::function<Values(Random&, DataType)>;
/// The exact outputs for one element's inputs.
using Oracle = std::function<Values(const Values&)>;

/// A part of an op's domain, as a test parameter.
struct Region {
  const char* name;
  Sampler sample;
};

inline void PrintTo(const Region& region, std::ostream* out) { *out << region.name; }

struct Bound {
  double ulps = 0;
  /// An error is also allowed if it is below this fraction of the exact value.
  double relative = 0;
  /// For a function with zeros: the size, given the inputs, in whose ULP a smaller result's error is measured.
  std::function<Value(const Values&)> least = [](const Values& /*inputs*/) { return 0; };
};

struct TestedCall {
  std::string op;
  Args args = {};
  /// An input that all samples agree on, and that goes in as one element; or -1.
  int scalarInput = -1;
};

/// Expects every output within the bound, and the same bits whatever an element's neighbours and place are.
/// SD_TEST_SAMPLES multiplies the number of samples, for a longer search.
void expectAccuracy(const TestedCall& call, DataType type, const Bound& bound, int samples, const Sampler& sample,
                    const Oracle& oracle);

/// Values at which math tends to go wrong: zeros, ones, halves, the ends of the range, infinities and NaN.
Values specialValues(DataType type);

}  // namespace sd::test
