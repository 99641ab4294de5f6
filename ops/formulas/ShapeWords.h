// Formulas on shapes and places. They need no known extents.
#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// The extents of the axes begin:end, as Python takes that, as a vector.
inline Expression extentsBetween(const Expression& x, Long begin, Long end = kMaxRank) {
  // SameDiff refuses a slice that ends past its axis.
  const PartialShape shape = x.shape();
  return x.shapeOf().stridedSlice({begin}, {shape.ranked ? std::min<Long>(end, shape.rank()) : end}, {1});
}

/// The product of those extents, as a vector of one.
inline Expression lengthBetween(const Expression& x, Long begin, Long end = kMaxRank) {
  return extentsBetween(x, begin, end).prod({}, true);
}

/// x under the shape that these vectors make up together.
inline Expression reshapedTo(const Expression& x, ListView<Expression> parts) {
  return call(BuiltIn::reshape, {x, call(BuiltIn::concat, parts)});
}

/// A vector as an array that broadcasts along one axis of x.
inline Expression alongAxis(const Expression& vector, const Expression& x, Long axis) {
  const PartialShape shape = x.shape();
  if (!shape.ranked && axis >= 0)
    return reshapedTo(vector, {integersBeside(x, {-1}), extentsBetween(x, axis + 1).filledWith(1)});
  const Long after = shape.ranked ? shape.rank() - 1 - normalizeAxis(axis, shape.rank()) : -1 - axis;
  std::vector<Long> extents(std::min<Long>(after, kMaxRank) + 1, 1);
  extents[0] = -1;
  return vector.reshape(extents);
}

/// 0, 1 and so on up to the count, which is left out.
inline Expression countingTo(const Expression& count) { return call(BuiltIn::range, {count}); }

/// `count` numbers in float64, at equal steps from the first to the last. Whole steps give whole numbers.
inline Expression evenlySpaced(const Expression& first, const Expression& last, const Expression& count) {
  const Expression places = countingTo(count);
  const Expression spaced =
      first + (last - first) * places.as(DataType::DOUBLE) / (count - 1).maximum(1).as(DataType::DOUBLE);
  return select(places == count - 1 && places > 0, last, spaced);
}

/// The elements begin:end of a vector, as Python takes that.
inline Expression between(const Expression& vector, Long begin, Long end = std::numeric_limits<Long>::max()) {
  return vector.stridedSlice({begin}, {end}, {1});
}

/// For each element of x's matrices, its column less its row.
inline Expression distancesFromDiagonal(const Expression& x) {
  return countingTo(extentOf(x, -1)) - countingTo(extentOf(x, -2)).expandDims(-1);
}

/// The indices of the elements that are not 0, with a row for each axis. The count is an input of the second op, so
/// that a graph's segment ends between the two.
inline Expression trueIndicesOf(const Expression& x) {
  const Expression mask = x.as(DataType::BOOL);
  return call(BuiltIn::true_indices, {mask, call(BuiltIn::count_true, {mask})});
}

/// The places of a vector's elements that are not 0.
inline Expression placesOf(const Expression& mask) { return trueIndicesOf(mask).squeeze({0}); }

/// Refuses an input whose rank is not known, or is less than `least`.
inline int knownRankOf(const Expression& x, int least, const char* what) {
  const PartialShape shape = x.shape();
  if (!shape.ranked || shape.rank() < least)
    refuse(what, " must be known to have ", least, " axes or more, unlike ", shape);
  return shape.rank();
}

}  // namespace sd::ops
