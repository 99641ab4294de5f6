// ND4J's small layers: products with a bias, activations, and merges of arrays.

#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// I argument 0 says whether the weights are transposed.
Expression linear(const ListCall& c) {
  return call(BuiltIn::matmul, {c[0], c[1]}, schema::MatMul{.transposeY = !c.arguments.i.empty() && c.i(0) != 0}) +
         c[2].reshape({-1});
}

/// The slopes have x's extents, less the batch and the axes in the I arguments.
Expression sharedPrelu(const ListCall& c) {
  const int rank = c[0].shape().rank();
  if (rank < 2) refuse("its input must be known to have two axes or more");
  std::vector<Long> own(rank, 1);
  for (const Long axis : c.arguments.i) {
    // libnd4j counts negative axes from the last but one.
    const Long shared = axis <= 0 ? axis + rank - 1 : axis;
    if (shared < 1 || shared >= rank) refuse("the slopes cannot be shared along axis ", axis);
    own[shared] = 0;
  }
  own[0] = 0;
  return c[0].prelu(call(BuiltIn::reshape, {c[1], select(integersBeside(c[0], own), c[0].shapeOf(), 1)}));
}

/// LeCun's scaled tanh, with a quotient of polynomials in place of tanh.
constexpr double kRationalTanhHeight = 1.7159;
constexpr double kRationalTanhRate = 2.0 / 3;
constexpr double kRationalTanhQuartic = 1.41645;

/// The denominator at the distance u from 0, less 1.
Expression rationalTanhGrowth(const Expression& u) { return u + u.square() * (u.square() * kRationalTanhQuartic + 1); }

Expression rationalTanh(const ListCall& c) {
  const Expression growth = rationalTanhGrowth(c[0].abs() * kRationalTanhRate);
  return c[0].sign() * kRationalTanhHeight / (1 / growth + 1);
}

Expression rationalTanhGradient(const ListCall& c) {
  // Beyond this the slope is 0 in every type, and the powers would overflow.
  const Expression u = (c[0].abs() * kRationalTanhRate).minimum(c[0].dataType() == DataType::DOUBLE ? 1e70 : 1e9);
  const Expression denominator = rationalTanhGrowth(u) + 1;
  const Expression slope = (u * (u.square() * (4 * kRationalTanhQuartic) + 2) + 1) / denominator / denominator;
  return c[1] * slope * (kRationalTanhHeight * kRationalTanhRate);
}

/// Runs a formula of several steps in float32 or float64, and rounds its result once.
template <ListFormula::Body Steps>
Expression inComputeType(const ListCall& c) {
  const DataType type = floatType(c[0].dataType());
  std::vector<Expression> inputs;
  for (const Expression& input : c.inputs) inputs.push_back(input.as(computeType(type)));
  return Steps({inputs, c.arguments}).as(type);
}

Expression foldedInputs(const ListCall& c, BuiltIn op) {
  Expression result = c[0];
  for (const Expression& input : c.inputs.subspan(1)) {
    requireShape(input.shape(), c[0].shape(), "an input");
    result = call(op, {result, input});
  }
  return result;
}

Expression meanOfInputs(const ListCall& c) { return foldedInputs(c, BuiltIn::add) / static_cast<double>(c.size()); }

/// For each element, the number of the first input in which it is largest.
Expression largestInput(ListView<Expression> inputs) { return call(BuiltIn::stack, inputs).argMax({0}); }

/// The last input is the upstream gradient.
Expressions mergedMaximumGradients(const ListCall& c) {
  const Expression& g = c.inputs.back();
  const Expression largest = largestInput(c.inputs.first(c.size() - 1));
  Expressions gradients;
  for (size_t i = 0; i + 1 < c.size(); ++i) gradients.emplace_back(select(largest == static_cast<double>(i), g, 0));
  return gradients;
}

Expressions gradientForEach(const ListCall& c, const Expression& g) { return Expressions(c.size() - 1, g); }

/// The inputs are the factors alpha and beta, which may be missing, and then the left and the right matrices. The I
/// arguments say which of those are transposed, and give the sizes and the number of products. ND4J adds to zeros, so
/// beta has no effect.
Expressions batchedProducts(const ListCall& c) {
  requireWithin(c.i(8), 1, std::ssize(c.inputs) / 2, "the number of products");
  const auto count = static_cast<size_t>(c.i(8));
  const size_t first = c.size() - 2 * count;
  if (first != 0 && first != 2) refuse("for ", count, " products it takes ", 2 * count + 2, " inputs");
  // BLAS's own numbers are 111 for a plain matrix, and 112 for a transposed one.
  const auto isTransposed = [&](size_t side) { return c.i(side) == 1 || c.i(side) == 112; };
  Expressions products;
  for (size_t k = 0; k < count; ++k) {
    const Expression product =
        call(BuiltIn::matmul, {c[first + k], c[first + count + k]}, schema::MatMul{isTransposed(0), isTransposed(1)});
    const Long place = first == 0 || c[0].shape().length() == 1 ? 0 : static_cast<Long>(k);
    products.emplace_back(first == 0 ? product : product * c[0].reshape({-1}).gather(c.integer(place)));
  }
  return products;
}

}  // namespace

std::vector<FormulaOp> defineLayerFormulas() {
  return {
      listedFormula("xw_plus_b", {3}, linear, ListFormula::kWithBp),
      listedFormula("relu_layer", {3}, SD_OF(call(BuiltIn::relu, {linear(c)}, schema::Cutoff{c.tOr(0, 0)}))),
      listedFormula("batched_gemm", {2, kAnyMore, -1}, batchedProducts),

      listedFormula("shared_prelu", {2}, sharedPrelu, ListFormula::kWithBp),
      listedFormula("crelu", {1}, SD_OF(c[0].concat(-1, {-c[0]}).relu()), ListFormula::kWithBp),
      listedFormula("rationaltanh", {1}, inComputeType<rationalTanh>),
      listedFormula("rationaltanh_bp", {2}, inComputeType<rationalTanhGradient>),
      listedFormula("rectifiedtanh", {1}, SD_OF(c[0].tanh().relu()), ListFormula::kWithBp),

      listedFormula("mergeadd", {-1}, SD_OF(foldedInputs(c, BuiltIn::add))),
      listedFormula("mergeavg", {-1}, inComputeType<meanOfInputs>),
      listedFormula("mergemax", {-1}, SD_OF(foldedInputs(c, BuiltIn::maximum))),
      listedFormula("mergemaxindex", {-1}, SD_OF(largestInput(c.inputs).as(c.typeOr(0, DataType::INT32)))),
      listedFormula("mergeadd_bp", {2, kAnyMore, -1}, SD_ALL_OF(gradientForEach(c, c.inputs.back()))),
      listedFormula("mergeavg_bp", {2, kAnyMore, -1},
                    SD_ALL_OF(gradientForEach(c, c.inputs.back() / static_cast<double>(c.size() - 1)))),
      listedFormula("mergemax_bp", {2, kAnyMore, -1}, mergedMaximumGradients),
  };
}

}  // namespace sd::ops::nd4j
