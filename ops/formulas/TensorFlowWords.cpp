#include "ops/formulas/TensorFlowWords.h"

#include <cfloat>

#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

double highestFinite(DataType type) {
  constexpr double kOfHalf = 65504;
  constexpr double kOfBFloat16 = 0x1.FEp127;
  return type == DataType::DOUBLE    ? DBL_MAX
         : type == DataType::FLOAT32 ? FLT_MAX
         : type == DataType::HALF    ? kOfHalf
                                     : kOfBFloat16;
}

}  // namespace

Expression finiteSegments(Combination how, const Expression& x, const Expression& ids, const Expression& count,
                          bool isSorted) {
  const Expression all = call(BuiltIn::segment_reduce, {x, ids, count}, schema::Segments{static_cast<Long>(how)});
  if (how < Combination::Min || (!isSorted && !isFloat(x.dataType()))) return all;
  const Expression sizes = call(BuiltIn::segment_reduce, {ids.as(DataType::INT64).filledWith(1), ids, count});
  const double otherwise = isSorted ? 0 : (how == Combination::Min ? 1 : -1) * highestFinite(x.dataType());
  return select(alongAxis(sizes, all, 0) > 0, all, otherwise);
}

Expression bandOf(const Expression& x, const Expression& below, const Expression& above) {
  const Expression distances = distancesFromDiagonal(x);
  return select((below < 0 || -distances <= below) && (above < 0 || distances <= above), x, 0);
}

Expression withDiagonal(const Expression& x, const Expression& diagonals) {
  if (x.shape().ranked) knownRankOf(x, 2, "the array");
  const Expression places = countingTo(extentsBetween(x, -2).min()) * (extentsBetween(x, -1) + 1);
  const Expression rows = reshapedTo(x, {extentsBetween(x, 0, -2), lengthBetween(x, -2)});
  return reshapedTo(rows.scatter(places, diagonals, -1), {x.shapeOf()});
}

}  // namespace sd::ops
