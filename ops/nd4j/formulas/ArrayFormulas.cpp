// ND4J's ops on order, diagonals and matrices, where their calls or their results differ from the methods'.

#include "libnd4j/Types.h"
#include "ops/declarable/Derivatives.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/formulas/TensorFlowWords.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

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
    return count > 2 ? c.integerOf(count - 2 + which, 0) : integerBeside(c[0], c.iOr(which, otherwise));
  };
  const Expression values = c[0].as(DataType::INT64).reshape({-1});
  const Expression length = (values.max() + 1).maximum(bound(0, 0)).minimum(bound(1, std::numeric_limits<Long>::max()));
  const Expression terms = count % 2 == 0 ? c[1].reshape({-1}) : values.filledWith(1);
  const Expression totals = call(BuiltIn::segment_reduce, {terms, values.minimum(length), length + 1});
  return between(totals, 0, -1).as(c.dOr(count % 2 == 0 ? terms.dataType() : DataType::INT32));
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

/// An array with x's axes twice, and x on its diagonal. A scalar, a row and a column count as vectors.
Expression withHalvesDiagonal(const ListCall& c) {
  const PartialShape x = c[0].shape();
  const Expression matrix = c[0].reshape({-1}).diagEmbed();
  const bool isVector = x.ranked && (x.rank() < 2 || (x.rank() == 2 && (x.extents[0] == 1 || x.extents[1] == 1)));
  return isVector ? matrix : reshapedTo(matrix, {c[0].shapeOf(), c[0].shapeOf()});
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

/// The cross product along the last axis.
Expression crossProduct(const ListCall& c) {
  for (const Expression& input : c.inputs) {
    knownRankOf(input, 1, "an operand");
    if (!mayBeEqual(input.shape().extents[input.shape().rank() - 1], 3)) refuse("its vectors must have 3 elements");
  }
  return c[0].roll(-1, -1) * c[1].roll(1, -1) - c[0].roll(1, -1) * c[1].roll(-1, -1);
}

}  // namespace

std::vector<FormulaOp> defineArrayFormulas() {
  return {
      listedFormula("unique", {1, 0, 2}, distinctInOrder<false>),
      listedFormula("unique_with_counts", {1, 0, 3}, distinctInOrder<true>),
      listedFormula("histogram", {1}, SD_OF(c[0].histogram(c.i(0))[0])),
      listedFormula("bincount", {1, 3}, boundedCounts),

      listedFormula("roll", {1, 2}, rolled),
      listedFormula("repeat", {1}, repeatedSlices),
      listedFormula("diag", {1}, withHalvesDiagonal),
      listedFormula("diag_part", {1}, diagonalOfHalves),
      listedFormula("matrix_diag", {1}, SD_OF(c[0].diagEmbed())),
      listedFormula("matrix_diag_part", {1}, SD_OF(c[0].diagonal(0, -2, -1))),
      listedFormula("matrix_set_diag", {2}, SD_OF(withDiagonal(c[0], c[1]))),
      listedFormula("matrix_band_part", {1, 2}, SD_OF(bandOf(c[0], c.integerOf(1, 0), c.integerOf(2, 1)))),
      listedFormula("trace", {1}, SD_OF(c[0].trace(0, -2, -1).as(c[0].dataType()))),

      listedFormula("tensormmul", {2}, tensorProduct, ListFormula::kWithBp),
      listedFormula("cross", {2}, crossProduct),
      listedFormula("lstsq", {2}, ridgeSolution),
      listedFormula("logdet", {1}, SD_OF(c[0].cholesky().diagonal(0, -2, -1).log().sum({-1}) * 2)),
      listedFormula("log_matrix_determinant", {1}, SD_OF(c[0].slogdet()[1])),
      listedFormula("lu", {1, 0, 2}, packedLu),
      listedFormula("svd", {1, 0, -1}, valuesThenVectors),
  };
}

}  // namespace sd::ops::nd4j
