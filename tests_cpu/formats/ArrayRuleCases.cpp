#include "formats/RuleCases.h"

namespace sd::test {

// clang-format off
std::vector<RuleCase> onnxArrayCases() {
  const std::string wide = "float32[2,3] 1 2 3 4 5 6";
  const Names bits{"uint8[2] 12 255", "uint8[2] 10 1"};
  const std::string scores = "float32[3,2] -1 -2 -3 -4 -5 -inf";
  return {
      {"BitShift", {"uint8[2] 1 255", "uint8[2] 3 1"}, {"uint8[2] 8 254"}, {{"direction", "LEFT"}}},
      {"BitShift", {"uint64[2] 16 1", "uint64[] 2"}, {"uint64[2] 4 0"}, {{"direction", "RIGHT"}}},
      {"BitwiseAnd", bits, {"uint8[2] 8 1"}},
      {"BitwiseOr", bits, {"uint8[2] 14 255"}},
      {"BitwiseXor", bits, {"uint8[2] 6 254"}},
      {"BitwiseNot", {"int16[2] 0 -3"}, {"int16[2] -1 2"}},
      {"Celu", {"float32[3] 3 0 -1000"}, {"float32[3] 3 0 -2"}, {{"alpha", 2.0}}},
      {"Compress", {wide, "bool[2] 0 1"}, {"float32[2,1] 2 5"}, {{"axis", -1}}},
      {"Compress", {wide, "bool[5] 1 0 0 0 1"}, {"float32[2] 1 5"}},
      {"CumProd", {wide, "int32[] 1"}, {"float32[2,3] 6 3 1 30 6 1"}, {{"exclusive", 1}, {"reverse", 1}}},
      {"Det", {"float32[2,2,2] 1 2 2 6 0 1 1 0"}, {"float32[2] 2 -1"}},
      {"Einsum", {"int32[2,2] 1 2 3 4", "int32[2] 1 10"}, {"int32[2] 21 43"}, {{"equation", "...j, j -> ..."}}},
      {"EyeLike", {wide}, {"float32[2,3] 0 1 0 0 0 1"}, {{"k", 1}}},
      {"Hardmax", {"float32[2,2] 1 1 3 4"}, {"float32[2,2] 1 0 0 1"}},
      {"Hardmax", {"float32[1,2,2] 1 1 4 3"}, {"float32[1,2,2] 0 0 1 0"}, {}, 11},
      {"Hardmax", {"float32[2,0]"}, {"float32[2,0]"}},
      {"LpNormalization", {"float32[2,2] 3 -4 0 0"}, {"float32[2,2] 0.6 -0.8 0 0"}},
      {"LpNormalization", {"float32[2,1] 3 -1"}, {"float32[2,1] 0.75 -0.25"}, {{"p", 1}, {"axis", 0}}},
      {"MeanVarianceNormalization", {"float32[2,2,1,1] 1 5 3 5"}, {"float32[2,2,1,1] -1 0 1 0"}},
      {"NegativeLogLikelihoodLoss", {scores, "int64[3] 1 0 7", "float32[2] 1 3"}, {"float32[] 2.25"}, {{"ignore_index", 7}}},
      {"NegativeLogLikelihoodLoss", {scores, "int32[3] 1 0 0"}, {"float32[3] 2 3 5"}, {{"reduction", "none"}}},
      {"Scatter", {wide, "int64[1,2] 1 0", "float32[1,2] 8 9"}, {"float32[2,3] 1 9 3 8 5 6"}, {}, 10},
      {"ScatterElements", {wide, "int64[1,2] -1 2", "float32[1,2] 2 4"}, {"float32[2,3] 1 2 24 4 5 6"}, {{"axis", 1}, {"reduction", "mul"}}},
      {"ScatterND", {wide, "int64[1,1] 1", "float32[1,3] 7 8 9"}, {"float32[2,3] 1 2 3 7 8 9"}},
      {"ScatterND", {wide, "int64[2,2] 0 1 0 1", "float32[2] 9 0"}, {"float32[2,3] 1 9 3 4 5 6"}, {{"reduction", "max"}}},
      {"Shrink", {"float32[3] -3 1 4"}, {"float32[3] -2 0 3"}, {{"bias", 1.0}, {"lambd", 1.5}}},
      {"SoftmaxCrossEntropyLoss", {"float32[2,2] 5 5 0 -inf", "int64[2] 1 0"}, {"float32[] 0.6931472", "float32[2,2] -0.6931472 -0.6931472 0 -inf"}, {{"reduction", "sum"}}},
      {"Unique", {"int32[2,2] 2 1 2 3"}, {"int32[3] 2 1 3", "int64[3] 0 1 3", "int64[4] 0 1 0 2", "int64[3] 2 1 1"}, {{"sorted", 0}}},
      {"Unique", {"int32[2,3] 1 0 1 2 5 2"}, {"int32[2,2] 0 1 5 2", "int64[2] 1 0", "int64[3] 1 0 1", "int64[2] 1 2"}, {{"axis", 1}}},
  };
}

std::vector<RuleCase> tensorFlowArrayCases() {
  const std::string wide = "int32[2,3] 1 2 3 4 5 6";
  const Names bits{"int32[2] 12 -1", "int32[2] 10 1"};
  const Names sorted{"float32[4] 1 -2 3 4", "int32[4] 0 0 2 2"};
  const Names unsorted{"float32[4] 1 -2 3 4", "int32[4] 2 -1 2 0", "int32[] 3"};
  const std::string upper = "float32[2,2] 1 2 0 1";
  return {
      {"BitwiseAnd", bits, {"int32[2] 8 1"}},
      {"BitwiseOr", bits, {"int32[2] 14 -1"}},
      {"BitwiseXor", bits, {"int32[2] 6 -2"}},
      {"Invert", {"uint8[1] 1"}, {"uint8[1] 254"}},
      {"LeftShift", {"int8[3] 1", "int8[3] -1 2 9"}, {"int8[3] 1 4 -128"}},
      {"RightShift", {"uint8[2] 255", "uint8[2] 1 9"}, {"uint8[2] 127 1"}},
      {"Cholesky", {"float32[2,2] 4 9 2 10"}, {"float32[2,2] 2 0 1 3"}},
      {"Cumprod", {wide, "int32[] 0"}, {"int32[2,3] 1 2 3 4 10 18"}},
      {"Einsum", {wide}, {"int32[3] 5 7 9"}, {{"equation", "ab->b"}}},
      {"Gather", {wide, "int32[] 1"}, {"int32[3] 4 5 6"}},
      {"L2Loss", {"float16[2] 3 4"}, {"float16[] 12.5"}},
      {"LinSpace", {"float32[] 1", "float32[] 2", "int32[] 3"}, {"float32[3] 1 1.5 2"}},
      {"LinSpace", {"float32[] 1", "float32[] 2", "int32[] 1"}, {"float32[1] 1"}},
      {"MatrixBandPart", {wide, "int64[] 0", "int64[] -1"}, {"int32[2,3] 1 2 3 0 5 6"}},
      {"MatrixDeterminant", {upper}, {"float32[] 1"}},
      {"MatrixDiag", {"int32[2] 1 2"}, {"int32[2,2] 1 0 0 2"}},
      {"MatrixDiagPart", {wide}, {"int32[2] 1 5"}},
      {"MatrixInverse", {"float32[2,2] 2 -2 2 2"}, {"float32[2,2] 0.25 -0.25 0.25 0.25"}, {{"adjoint", 1}}},
      {"MatrixSetDiag", {wide, "int32[2] 8 9"}, {"int32[2,3] 8 2 3 4 9 6"}},
      {"MatrixSolve", {upper, "float32[2,1] 5 1"}, {"float32[2,1] 3 1"}},
      {"MatrixTriangularSolve", {upper, "float32[2,1] 1 5"}, {"float32[2,1] 1 3"}, {{"lower", 0}, {"adjoint", 1}}},
      {"Roll", {wide, "int32[2] 1 -1", "int32[2] 0 1"}, {"int32[2,3] 5 6 4 2 3 1"}},
      {"ScatterNd", {"int32[3,1] 2 0 2", "float32[3] 1 2 4", "int32[1] 4"}, {"float32[4] 2 0 5 0"}},
      {"SegmentMax", sorted, {"float32[3] 1 0 4"}},
      {"SegmentMean", {"int32[3] 1 2 7", "int64[3] 0 0 1"}, {"int32[2] 1 7"}},
      {"SegmentMin", sorted, {"float32[3] -2 0 3"}},
      {"SegmentProd", sorted, {"float32[3] -2 1 12"}},
      {"SegmentSum", sorted, {"float32[3] -1 0 7"}},
      {"ShapeN", {wide, "int32[1] 0"}, {"int32[2] 2 3", "int32[1] 1"}},
      {"SoftmaxCrossEntropyWithLogits", {"float32[1,2] 5", "float32[1,2] 2 -1"}, {"float32[1] 0.6931472", "float32[1,2] -1.5 1.5"}},
      {"SparseSoftmaxCrossEntropyWithLogits", {"float32[1,2] 5", "int32[1] 1"}, {"float32[1] 0.6931472", "float32[1,2] 0.5 -0.5"}},
      {"Unique", {"float32[4] 2 nan 2 nan"}, {"float32[3] 2 nan nan", "int32[4] 0 1 0 2"}},
      {"UniqueWithCounts", {"int32[3] 2 1 2"}, {"int32[2] 2 1", "int32[3] 0 1 0", "int32[2] 2 1"}},
      {"UnsortedSegmentMax", unsorted, {"float32[3] 4 -3.4028235e38 3"}},
      {"UnsortedSegmentMin", {"int8[1] 1", "int32[1] 1", "int32[] 2"}, {"int8[2] 127 1"}},
      {"UnsortedSegmentProd", unsorted, {"float32[3] 4 1 3"}},
      {"UnsortedSegmentSum", unsorted, {"float32[3] 4 0 4"}},
  };
}
// clang-format on

}  // namespace sd::test
