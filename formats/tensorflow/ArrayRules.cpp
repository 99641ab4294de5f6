// The rules for bits, scatters, segments, distinct elements and linear algebra.

#include "formats/import/Idioms.h"
#include "formats/tensorflow/TensorFlow.h"
#include "ops/formulas/TensorFlowWords.h"

namespace sd::importers::tensorflow {
namespace {

/// The count is clamped to the type's width.
Outputs shifted(const Node& n) { return call(n.op, {n[0], n[1].maximum(0).minimum(8 * sizeOf(n[0].dataType()) - 1)}); }

Outputs scatteredIntoZeros(const Node& n) {
  const Expression zeros = call(BuiltIn::broadcast_to, {integerBeside(n[1], 0).as(n[1].dataType()), n[2]});
  return call(n.op, {zeros, n[0], n[1]}, schema::ScatterNd{.refusesNegative = true});
}

/// Sorted ids have as many segments as the last one needs.
Expression countOfSorted(const Expression& given) {
  extentsOfRank(given.shape(), 1, "for the ids");
  const Expression ids = given.as(kIndex);
  return checked((ids.max() + 1).maximum(0), between(ids, 0, -1) <= between(ids, 1), "the segment ids must be sorted");
}

template <Combination How>
Outputs sortedSegments(const Node& n) {
  return finiteSegments(How, n[0], n[1], countOfSorted(n[1]), true);
}

/// The slices with negative ids go to a further segment in front, which is dropped.
template <Combination How>
Outputs unsortedSegments(const Node& n) {
  const Expression ids = n[1].as(kIndex);
  const Expression count = n[2].as(kIndex);
  const Expression moved =
      checked(ids.maximum(-1) + 1, ids < count, "a segment id must be below the number of segments");
  return between(finiteSegments(How, n[0], moved, count + 1, false), 1);
}

/// Its outputs are the values, each element's number, and the counts.
Outputs distinctInOrder(const Node& n) {
  extentsOfRank(n[0].shape(), 1, "of a vector");
  const std::vector<Expression> all =
      callForAll(builtIn(n.op), {n[0]}, schema::Unique{.sorted = false, .mergesNans = false});
  const auto type = n.get<DataType>("out_idx", DataType::INT32);
  return {all[0], all[2].as(type), all[3].as(type)};
}

Outputs solution(const Node& n) {
  return call(n.op, n.inputs(), schema::Solve{n.flag("lower", true), n.flag("adjoint")});
}

// clang-format off
constexpr auto kArrayRules = std::to_array<Rule>({
    {"BitwiseAnd", BuiltIn::bitwise_and, "2"},
    {"BitwiseOr", BuiltIn::bitwise_or, "2"},
    {"BitwiseXor", BuiltIn::bitwise_xor, "2"},
    {"Cholesky", BuiltIn::cholesky, "1"},
    {"Cumprod", BuiltIn::cumprod, "2", "exclusive reverse", &runningTotals},
    {"Einsum", BuiltIn::einsum, "1-", "equation", &sumOfProducts},
    {"Invert", BuiltIn::toggle_bits, "1"},
    {"LeftShift", BuiltIn::shift_bits, "2", "", &shifted},
    {"MatrixBandPart", partly(BuiltIn::select), "3", "", SD_RULE(bandOf(n[0], n[1], n[2]))},
    {"MatrixDeterminant", BuiltIn::matrix_determinant, "1", "", &sameOp, Rounding::Once},
    {"MatrixDiag", BuiltIn::diag_embed, "1"},
    {"MatrixDiagPart", partly(BuiltIn::diagonal), "1", "", SD_RULE(n[0].diagonal(0, -2, -1))},
    {"MatrixInverse", BuiltIn::matrix_inverse, "1", "adjoint", SD_RULE((n.flag("adjoint") ? n[0].einsum("...ij->...ji") : n[0]).inverse())},
    {"MatrixSetDiag", partly(BuiltIn::scatter_slices), "2", "", SD_RULE(withDiagonal(n[0], n[1]))},
    {"MatrixSolve", BuiltIn::solve, "2", "adjoint", &solution},
    {"MatrixTriangularSolve", BuiltIn::triangular_solve, "2", "adjoint lower", &solution},
    {"RightShift", BuiltIn::rshift_bits, "2", "", &shifted},
    {"Roll", BuiltIn::roll_along, "3"},
    {"ScatterNd", partly(BuiltIn::scatter_tuples), "3", "", &scatteredIntoZeros},
    {"SegmentMax", partly(BuiltIn::segment_reduce), "2", "", &sortedSegments<Combination::Max>},
    {"SegmentMean", partly(BuiltIn::segment_average), "2", "", SD_RULE(call(n.op, {n[0], n[1], countOfSorted(n[1])}).as(n[0].dataType()))},
    {"SegmentMin", partly(BuiltIn::segment_reduce), "2", "", &sortedSegments<Combination::Min>},
    {"SegmentProd", partly(BuiltIn::segment_reduce), "2", "", &sortedSegments<Combination::Multiply>},
    {"SegmentSum", partly(BuiltIn::segment_reduce), "2", "", &sortedSegments<Combination::Add>},
    {"Unique", partly(BuiltIn::unique_all), "1", "out_idx", &distinctInOrder},
    {"UniqueWithCounts", partly(BuiltIn::unique_all), "1", "out_idx", &distinctInOrder},
    {"UnsortedSegmentMax", partly(BuiltIn::segment_reduce), "3", "", &unsortedSegments<Combination::Max>},
    {"UnsortedSegmentMin", partly(BuiltIn::segment_reduce), "3", "", &unsortedSegments<Combination::Min>},
    {"UnsortedSegmentProd", partly(BuiltIn::segment_reduce), "3", "", &unsortedSegments<Combination::Multiply>},
    {"UnsortedSegmentSum", partly(BuiltIn::segment_reduce), "3", "", &unsortedSegments<Combination::Add>},
});
// clang-format on

}  // namespace

Rules arrayRules() { return kArrayRules; }

}  // namespace sd::importers::tensorflow
