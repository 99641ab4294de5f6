// ND4J's ops on order, indices, diagonals and matrices, where their calls or their results differ from the methods'.

#include <bit>

#include "libnd4j/Types.h"
#include "ops/declarable/Derivatives.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/formulas/TensorFlowWords.h"
#include "ops/nd4j/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// An integer that is input `input` if the call has it, and else I argument `argument`.
Expression integerOf(const ListCall& c, size_t input, size_t argument) {
  return input < c.inputs.size() ? c[input].as(DataType::INT64).reshape({}) : integerBeside(c[0], c.i(argument));
}

/// The values in the order of their first places, each element's number, and perhaps the counts.
template <bool Counts>
Expressions distinctInOrder(const ListCall& c) {
  const std::vector<Expression> all =
      callForAll(builtIn(BuiltIn::unique_all), {c[0].reshape({-1})}, schema::Unique{false});
  return Counts ? Expressions{all[0], all[2], all[3]} : Expressions{all[0], all[2]};
}

/// The weights are input 1 of two or four. The least and the most length are the last two of three or four inputs, or
/// else the I arguments. Larger values are not counted.
Expression boundedCounts(const ListCall& c) {
  const size_t count = c.inputs.size();
  const auto bound = [&](size_t which, Long otherwise) {
    return count > 2 ? integerOf(c, count - 2 + which, 0) : integerBeside(c[0], c.iOr(which, otherwise));
  };
  const Expression values = c[0].as(DataType::INT64).reshape({-1});
  const Expression length = (values.max() + 1).maximum(bound(0, 0)).minimum(bound(1, std::numeric_limits<Long>::max()));
  const Expression terms = count % 2 == 0 ? c[1].reshape({-1}) : values.filledWith(1);
  const Expression totals = call(BuiltIn::segment_reduce, {terms, values.minimum(length), length + 1});
  return between(totals, 0, -1).as(c.arguments.d.empty() ? terms.dataType() : c.arguments.d[0]);
}

Expression scatteredSlices(const ListCall& c, Combination how, const Expression& updates) {
  return call(BuiltIn::scatter_slices, {c[0], c[1], updates}, schema::Scatter{static_cast<Long>(how)});
}

Expression negatedUpdates(const ListCall& c) { return -c[2].as(promote(c[0].dataType(), c[2].dataType())); }

/// Sorted segments count up to their last id.
Expression segmentCount(const ListCall& c, bool isSorted) {
  return isSorted ? (c[1].as(DataType::INT64).max() + 1).maximum(0) : integerOf(c, 2, 0);
}

template <Combination How, bool IsSorted>
Expression segments(const ListCall& c) {
  return finiteSegments(How, c[0], c[1], segmentCount(c, IsSorted), IsSorted);
}

template <bool IsSorted>
Expression segmentMeans(const ListCall& c) {
  return call(BuiltIn::segment_average, {c[0], c[1], segmentCount(c, IsSorted)});
}

Expression sumsOverRoots(const ListCall& c) {
  const Expression count = segmentCount(c, false);
  const Expression sums = call(BuiltIn::segment_reduce, {c[0].as(floatType(c[0].dataType())), c[1], count});
  const Expression sizes = call(BuiltIn::segment_reduce, {c[1].as(DataType::INT64).filledWith(1), c[1], count});
  return sums / alongAxis(sizes.maximum(1).sqrt().as(sums.dataType()), sums, 0);
}

/// The shifts and the axes are inputs, or the I arguments are one shift and then the axes.
Expression rolled(const ListCall& c) {
  if (c.inputs.size() > 1) return call(BuiltIn::roll_along, c.inputs);
  return call(BuiltIn::roll_along, c.inputs, schema::Roll{{c.i(0)}, c.arguments.i.subspan(1)});
}

/// The I arguments are one count or one for each slice, and then the axis.
Expression repeatedSlices(const ListCall& c) {
  const ListView<Long> counts = c.integers(0, std::max<size_t>(c.arguments.i.size(), 2) - 1);
  const Long axis = c.i(counts.size());
  return counts.size() == 1 ? c[0].repeat(counts[0], axis) : c[0].repeat(integersBeside(c[0], counts), axis);
}

/// The diagonal of an array whose second half of axes is like its first.
Expression diagonalOfHalves(const ListCall& c) {
  const int rank = knownRankOf(c[0], 2, "the array");
  if (rank % 2 != 0) refuse("it takes an even number of axes");
  const Expression matrix = reshapedTo(c[0], {lengthBetween(c[0], 0, rank / 2), lengthBetween(c[0], rank / 2)});
  return reshapedTo(matrix.diagonal(), {extentsBetween(c[0], 0, rank / 2)});
}

/// The I arguments are a count and that many axes, for each factor.
Expression tensorProduct(const ListCall& c) {
  const auto size = static_cast<Long>(c.arguments.i.size());
  requireWithin(c.i(0), 0, size, "the number of axes");
  const ListView<Long> ofX = c.integers(1, c.i(0));
  if (c.i(ofX.size() + 1) != c.i(0)) refuse("it takes as many axes of x as of y");
  return c[0]
      .tensordot(c[1], ofX, c.integers(ofX.size() + 2, ofX.size()))
      .as(promote(c[0].dataType(), c[1].dataType()));
}

/// T argument 0 is a penalty on the solution's squares.
Expression ridgeSolution(const ListCall& c) {
  if (c.arguments.t.empty() || c.t(0) == 0 || !c.bOr(0, true)) return c[0].lstsq(c[1]);
  if (!(c.t(0) > 0)) refuse("the penalty must be from 0 up, not ", c.t(0));
  if (c[1].shape().ranked) knownRankOf(c[1], 2, "with a penalty, the right side");
  const std::vector<Expression> usv = c[0].as(DataType::DOUBLE).svd(false);
  const Expression z =
      usv[2].einsum("...kj,...k,...ik,...ir->...jr", {usv[1] / (usv[1].square() + c.t(0)), usv[0], c[1]});
  return z.as(floatType(promote(c[0].dataType(), c[1].dataType())));
}

/// Both factors in one matrix, and the row that each of its rows came from, in the type of I argument 0.
Expressions packedLu(const ListCall& c) {
  const std::vector<Expression> lu = callForAll(builtIn(BuiltIn::lu_factor), {c[0]});
  return {lu[0], lu[2].as(dataTypeFromNumber(c.iOr(0, static_cast<Long>(DataType::INT32))))};
}

/// The I arguments ask for full matrices, and for the vectors. The outputs are the values, U and V.
Expressions valuesThenVectors(const ListCall& c) {
  if (c.i(1) == 0) return {c[0].svdvals()};
  const std::vector<Expression> usv = c[0].svd(c.i(0) != 0);
  return {usv[1], usv[0], usv[2].einsum("...ij->...ji")};
}

template <bool Left>
Expression rotatedBits(const ListCall& c) {
  const DataType type = promote(c[0].dataType(), c[1].dataType());
  if (!isInteger(type)) refuse("it takes integers");
  const Long width = 8 * sizeOf(type);
  const DataType plain = std::array{DataType::UINT8, DataType::UINT16, DataType::UINT32,
                                    DataType::UINT64}[std::countr_zero<unsigned>(sizeOf(type))];
  const Expression bits = c[0].as(type).as(plain);
  const Expression count = c[1].as(plain).floorMod(static_cast<double>(width));
  const Expression rest = static_cast<double>(width) - count;
  return bits.shiftLeft(Left ? count : rest).bitwiseOr(bits.shiftRight(Left ? rest : count)).as(type);
}

}  // namespace

std::vector<FormulaOp> defineArrayFormulas() {
  return {
      listedFormula("unique", {1, 0, 2}, distinctInOrder<false>),
      listedFormula("unique_with_counts", {1, 0, 3}, distinctInOrder<true>),
      listedFormula("histogram", {1}, SD_OF(c[0].histogram(c.i(0))[0])),
      listedFormula("bincount", {1, 3}, boundedCounts),

      listedFormula("scatter_upd", {3}, SD_OF(scatteredSlices(c, Combination::Assign, c[2]))),
      listedFormula("scatter_sub", {3}, SD_OF(scatteredSlices(c, Combination::Add, negatedUpdates(c)))),
      listedFormula("scatter_mul", {3}, SD_OF(scatteredSlices(c, Combination::Multiply, c[2]))),
      listedFormula("scatter_min", {3}, SD_OF(scatteredSlices(c, Combination::Min, c[2]))),
      listedFormula("scatter_max", {3}, SD_OF(scatteredSlices(c, Combination::Max, c[2]))),
      listedFormula("scatter_nd", {3}, SD_OF(c[2].fill(numberLike(0, c[1])).scatterNdAdd(c[0], c[1]))),
      listedFormula("scatter_nd_update", {3}, SD_OF(c[0].scatterNd(c[1], c[2]))),
      listedFormula("scatter_nd_add", {3}, SD_OF(c[0].scatterNdAdd(c[1], c[2]))),
      listedFormula("scatter_nd_sub", {3}, SD_OF(c[0].scatterNdAdd(c[1], negatedUpdates(c)))),

      listedFormula("segment_sum", {2}, segments<Combination::Add, true>),
      listedFormula("segment_prod", {2}, segments<Combination::Multiply, true>),
      listedFormula("segment_min", {2}, segments<Combination::Min, true>),
      listedFormula("segment_max", {2}, segments<Combination::Max, true>),
      listedFormula("segment_mean", {2}, segmentMeans<true>),
      listedFormula("unsorted_segment_sum", {2, 1}, segments<Combination::Add, false>),
      listedFormula("unsorted_segment_prod", {2, 1}, segments<Combination::Multiply, false>),
      listedFormula("unsorted_segment_min", {2, 1}, segments<Combination::Min, false>),
      listedFormula("unsorted_segment_max", {2, 1}, segments<Combination::Max, false>),
      listedFormula("unsorted_segment_mean", {2, 1}, segmentMeans<false>),
      listedFormula("unsorted_segment_sqrt_n", {2, 1}, sumsOverRoots),

      listedFormula("roll", {1, 2}, rolled),
      listedFormula("repeat", {1}, repeatedSlices),
      listedFormula("diag", {1}, SD_OF(reshapedTo(c[0].reshape({-1}).diagEmbed(), {c[0].shapeOf(), c[0].shapeOf()}))),
      listedFormula("diag_part", {1}, diagonalOfHalves),
      listedFormula("matrix_diag", {1}, SD_OF(c[0].diagEmbed())),
      listedFormula("matrix_diag_part", {1}, SD_OF(c[0].diagonal(0, -2, -1))),
      listedFormula("matrix_set_diag", {2}, SD_OF(withDiagonal(c[0], c[1]))),
      listedFormula("matrix_band_part", {1, 2}, SD_OF(bandOf(c[0], integerOf(c, 1, 0), integerOf(c, 2, 1)))),
      listedFormula("trace", {1}, SD_OF(c[0].trace(0, -2, -1).as(c[0].dataType()))),

      listedFormula("tensormmul", {2}, tensorProduct),
      listedFormula("lstsq", {2}, ridgeSolution),
      listedFormula("logdet", {1}, SD_OF(c[0].cholesky().diagonal(0, -2, -1).log().sum({-1}) * 2)),
      listedFormula("log_matrix_determinant", {1}, SD_OF(c[0].slogdet()[1])),
      listedFormula("lu", {1, 0, 2}, packedLu),
      listedFormula("svd", {1, 0, -1}, valuesThenVectors),

      listedFormula("cyclic_shift_bits", {2}, rotatedBits<true>),
      listedFormula("cyclic_rshift_bits", {2}, rotatedBits<false>),
  };
}

}  // namespace sd::ops::nd4j
