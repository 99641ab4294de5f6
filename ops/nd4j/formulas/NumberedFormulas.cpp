// The ops that ND4J has only by number. A call's T arguments are ND4J's extra arguments, and a reduction's I arguments
// are its axes, which it keeps as 1s.

#include <cmath>

#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/Conditions.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// The extra arguments are the bound, the tolerance and the condition.
Expression matches(const ListCall& c) { return meets(c[0], c.t(2), c.t(0), c.t(1)); }

/// The extra arguments are the bound, a new value, the tolerance and the condition.
Expression matchesForReplacing(const ListCall& c, const Expression& x) { return meets(x, c.t(3), c.t(0), c.t(2)); }

/// 1 where the relative error and the absolute one are above the two extra arguments, and else 0. With no extra
/// arguments, the relative error itself.
Expression relativeError(const ListCall& c) {
  const Expression distance = (c[0] - c[1]).abs();
  const Expression error = distance.divNoNan(c[0].abs() + c[1].abs());
  return c.arguments.t.empty() ? error : error > c.t(0) && distance >= c.tOr(1, 0);
}

/// Clips k x to where exp of it is far from overflow. The extra argument is k.
Expression stabilized(const ListCall& c) {
  constexpr double kBound = 3.79297773665;
  const double k = c.t(0);
  return select(c[0] * k > kBound, kBound / k, select(c[0] * k < -kBound, -kBound / k, c[0]));
}

/// Keeps what lies between the two extra arguments, and maps the rest as ND4J does.
Expression setToRange(const ListCall& c) {
  const double low = c.t(0);
  const double high = c.t(1);
  const Expression scaled = low == 0 && high == 1 ? c[0].sigmoid() : c[0] * (high - low);
  return select(c[0] >= low && c[0] <= high, c[0], scaled.floor() + low);
}

Expression along(BuiltIn op, const Expression& terms, const ListCall& c) {
  return call(op, {terms}, schema::Reduction{c.arguments.i, true});
}

Expression countAlong(const Expression& truths, const ListCall& c) { return truths.sum(c.arguments.i, true); }

/// An input in the type in which a reduction to a float is computed.
Expression realInput(const ListCall& c, size_t input) { return c[input].as(computeType(floatType(c[0].dataType()))); }

Expression entropy(const ListCall& c) {
  const Expression p = realInput(c, 0);
  return -along(BuiltIn::reduce_sum, p * select(p == 0, 1, p).log(), c);
}

Expression differences(const ListCall& c) { return realInput(c, 0) - realInput(c, 1); }

Expression cosineSimilarity(const ListCall& c) {
  const Expression x = realInput(c, 0);
  const Expression y = realInput(c, 1);
  return along(BuiltIn::reduce_sum, x * y, c) / along(BuiltIn::reduce_norm2, x, c) / along(BuiltIn::reduce_norm2, y, c);
}

Expression jaccardDistance(const ListCall& c) {
  const Expression x = realInput(c, 0);
  const Expression y = realInput(c, 1);
  return 1 - along(BuiltIn::reduce_sum, x.minimum(y), c) / along(BuiltIn::reduce_sum, x.maximum(y), c);
}

/// How many elements differ. Extra argument 2 is an absolute tolerance, and for floats also a relative one.
Expression countOfDifferences(const ListCall& c) {
  const double tolerance = c.tOr(2, 1e-5);
  const bool areFloats = isFloat(c[0].dataType());
  if (!areFloats && tolerance < 1) return countAlong(c[0] != c[1], c);
  const Expression distance = differences(c).abs();
  const Expression size = areFloats ? realInput(c, 0).abs().maximum(realInput(c, 1).abs()).maximum(1) : c.real(1);
  return countAlong(c[0] != c[1] && (distance <= size * tolerance && distance.isFinite()).logicalNot(), c);
}

/// For each slice, the place in C order of its first or its last element that matches, or -1.
template <bool Last>
Expression placeOfMatch(const ListCall& c) {
  const Expression found = matches(c);
  const Expression length = found.elementCount() / along(BuiltIn::any, found, c).elementCount();
  const Expression place =
      Last ? length - 1 - along(BuiltIn::argmax, found.reverse(c.arguments.i), c) : along(BuiltIn::argmax, found, c);
  return select(along(BuiltIn::any, found, c), place, -1);
}

}  // namespace

std::vector<FormulaOp> defineNumberedFormulas() {
  return {
      unlistedFormula("log_x", {1}, SD_OF(c[0].log() / std::log(c.t(0)))),
      unlistedFormula("step", {1}, SD_OF((c[0] > c.t(0)).as(c[0].dataType()))),
      unlistedFormula("stabilize", {1}, stabilized),
      unlistedFormula("set_range", {1}, setToRange),
      unlistedFormula("match_condition", {1}, matches),
      unlistedFormula("set_if", {1}, SD_OF(select(matchesForReplacing(c, c[0]), c.t(1), c[0]))),

      unlistedFormula("take_if", {2}, SD_OF(select(matchesForReplacing(c, c[1]), c[1], c[0]))),
      unlistedFormula("replace_if", {2}, SD_OF(select(matchesForReplacing(c, c[0]), c[1], c[0]))),
      unlistedFormula("replace_nans", {2}, SD_OF(select(c[0].isNaN(), c[1], c[0]))),
      unlistedFormula("larger_magnitude", {2}, SD_OF(select(c[0].abs() > c[1].abs(), c[0], c[1]))),
      unlistedFormula("smaller_magnitude", {2}, SD_OF(select(c[0].abs() < c[1].abs(), c[0], c[1]))),
      unlistedFormula("relative_error", {2}, relativeError),
      unlistedFormula("match_pairs", {2}, SD_OF(meets(c[0], c.t(2), c[1], c.t(1)))),
      unlistedFormula("differs", {2}, SD_OF(c[0] != c[1])),
      unlistedFormula("is_near", {2}, SD_OF(meets(c[0], static_cast<double>(Condition::Near), c[1], 1e-12))),

      unlistedFormula("absolute_sum", {1}, SD_OF(along(BuiltIn::reduce_sum, c[0].abs(), c))),
      unlistedFormula("absolute_max", {1}, SD_OF(along(BuiltIn::reduce_max, c[0].abs(), c).maximum(0))),
      unlistedFormula("absolute_min", {1}, SD_OF(along(BuiltIn::reduce_min, c[0].abs(), c))),
      unlistedFormula("absolute_mean", {1}, SD_OF(along(BuiltIn::reduce_mean, c[0].abs(), c))),
      unlistedFormula("entropy", {1}, entropy),
      unlistedFormula("log_entropy", {1}, SD_OF(entropy(c).log())),
      unlistedFormula("shannon_entropy", {1}, SD_OF(entropy(c) / std::log(2))),
      unlistedFormula("any_nan", {1}, SD_OF(along(BuiltIn::any, c[0].isNaN(), c))),
      unlistedFormula("any_infinite", {1}, SD_OF(along(BuiltIn::any, c[0].isInfinite(), c))),
      unlistedFormula("count_nonzero", {1}, SD_OF(countAlong(c[0] != 0, c))),
      unlistedFormula("count_zero", {1}, SD_OF(countAlong(c[0] == 0, c))),
      unlistedFormula("count_matches", {1}, SD_OF(countAlong(matches(c), c))),
      unlistedFormula("first_match", {1}, placeOfMatch<false>),
      unlistedFormula("last_match", {1}, placeOfMatch<true>),

      unlistedFormula("manhattan_distance", {2}, SD_OF(along(BuiltIn::reduce_norm1, differences(c), c))),
      unlistedFormula("euclidean_distance", {2}, SD_OF(along(BuiltIn::reduce_norm2, differences(c), c))),
      unlistedFormula("cosine_similarity", {2}, cosineSimilarity),
      unlistedFormula("inner_product", {2}, SD_OF(along(BuiltIn::reduce_sum, realInput(c, 0) * realInput(c, 1), c))),
      unlistedFormula("count_differences", {2}, countOfDifferences),
      unlistedFormula("cosine_distance", {2}, SD_OF(1 - cosineSimilarity(c))),
      unlistedFormula("jaccard_distance", {2}, jaccardDistance),
      unlistedFormula("hamming_distance", {2},
                      SD_OF(along(BuiltIn::reduce_mean, (c[0] != c[1]).as(realInput(c, 0).dataType()), c))),
  };
}

}  // namespace sd::ops::nd4j
