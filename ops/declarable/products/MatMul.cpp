// matmul(x, y), and its `_bp`.

#include <algorithm>

#include "libnd4j/Types.h"
#include "loops/kernels/Product.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/products/IntegerProduct.h"
#include "ops/formulas/LoweringBuilder.h"

namespace sd::ops {
namespace {

enum Part { kLeft, kRight, kResult };

bool isOfIntegers(const Call& call) {
  return call.as<schema::MatMul>().resultType != DataType::INHERIT && !isFloat(call.inputs[0].type) &&
         !isFloat(call.inputs[1].type);
}

/// A plan knows the range of its factors only by their types, so for wide integers it makes up to six float64 products
/// where one would usually do.
bool paysToSeeRanges(const BoundCall& call) {
  constexpr Long kFewestElements = 4096;
  const auto isWide = [](const Tensor& factor) { return sizeOf(factor.dataType()) > 2; };
  return !call.lowering.isEager() && std::ranges::any_of(call.tensors, isWide) &&
         call.input(0).length() + call.input(1).length() >= kFewestElements;
}

/// The shapes of a product. As in NumPy, a vector is a row on the left and a column on the right.
class Factors {
 public:
  explicit Factors(const Call& call)
      : x_(call.inputs[0]), y_(call.inputs[1]), p_(call.as<schema::MatMul>()), batch_(PartialShape::unranked(x_.type)) {
    if ((x_.ranked && x_.rank() == 0) || (y_.ranked && y_.rank() == 0)) refuse("a factor must have rank 1 or more");
    if (!x_.ranked || !y_.ranked) return;
    const Long left = extentOf(x_, kLeft, true);
    const Long right = extentOf(y_, kRight, false);
    if (left != right && left != kUnknown && right != kUnknown)
      refuse("the left factor has ", left, " columns, but the right one has ", right, " rows");
    batch_ = broadcastShapes(batchOf(x_), batchOf(y_), x_.type);
  }

  DataType type() const { return floatType(promote(x_.type, y_.type)); }

  PartialShape result() const {
    PartialShape shape = batch_.as(type());
    shape.order = 'c';
    if (!shape.ranked) return shape;
    if (x_.rank() > 1) shape.extents.push_back(extentOf(x_, kLeft, false));
    if (y_.rank() > 1) shape.extents.push_back(extentOf(y_, kRight, true));
    if (isTransposed(kResult)) std::swap(shape.extents[shape.rank() - 1], shape.extents[shape.rank() - 2]);
    return shape;
  }

  /// A tensor of a part's shape as a batch of matrices, with the rank that all three then have.
  Tensor matrices(const Tensor& tensor, Part part, bool transposes = false) const {
    const PartialShape own = part == kResult ? result() : part == kLeft ? x_ : y_;
    const bool hasRows = part == kRight || x_.rank() > 1;
    const bool hasColumns = part == kLeft || y_.rank() > 1;
    if (hasRows && hasColumns && own.rank() == batch_.rank() + 2 && tensor.rank() == own.rank())
      return isTransposed(part) == transposes ? tensor : tensor.transposedMatrices();
    std::vector<Long> extents(own.extents.begin(), own.extents.end());
    if (!hasColumns) extents.push_back(1);
    if (!hasRows) extents.insert(extents.end() - 1, 1);
    extents.insert(extents.begin(), batch_.rank() + 2 - extents.size(), 1);
    const Tensor batch = tensor.reshaped(extents);
    return isTransposed(part) == transposes ? batch : batch.transposedMatrices();
  }

 private:
  bool isTransposed(Part part) const {
    const bool isMatrix = (part == kRight || x_.rank() > 1) && (part == kLeft || y_.rank() > 1);
    return isMatrix && (part == kLeft ? p_.transposeX : part == kRight ? p_.transposeY : p_.transposeResult);
  }

  Long extentOf(const PartialShape& factor, Part part, bool columns) const {
    return factor.extents[factor.rank() - (factor.rank() == 1 || columns != isTransposed(part) ? 1 : 2)];
  }

  static PartialShape batchOf(const PartialShape& factor) {
    return {factor.type, ListView<Long>(factor.extents).first(std::max(factor.rank() - 2, 0))};
  }

  const PartialShape& x_;
  const PartialShape& y_;
  const schema::MatMul& p_;
  PartialShape batch_;
};

class MatMulGradient final : public BuiltInDefinition {
 public:
  explicit MatMulGradient(const OpDefinition& forward)
      : BuiltInDefinition(forward, {.inputs = 3, .outputs = 2}), forward_(forward) {
    descriptor_.setOutputsOptional();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[2], Factors(call).result(), "the upstream gradient");
    for (const PartialShape& factor : call.inputs.first(2)) outputs.emplace(factor.as(factor.type));
  }

  void lower(const BoundCall& call) const override {
    const Tensor* dx = call.outputs[0];
    const Tensor* dy = call.outputs[1];
    requireFloatGradient(call.inputs[0].type, dx);
    requireFloatGradient(call.inputs[1].type, dy);
    requireDistinctElements(call.outputs);
    const Factors factors(call);
    const Product product{computeType(promote(factors.type(), call.inputs[2].type)), call.as<schema::MatMul>().alpha};
    const Tensor x = factors.matrices(call.inputApart(0), kLeft, true);
    const Tensor g = factors.matrices(call.inputApart(2), kResult);
    if (dx != nullptr)
      lowerProduct(call.lowering, product, g, factors.matrices(call.input(1), kRight, true),
                   factors.matrices(*dx, kLeft));
    if (dy != nullptr) lowerProduct(call.lowering, product, x, g, factors.matrices(*dy, kRight));
  }

  Flow flow() const override { return Flow::Gradient; }

  /// Each output is linear in g and in the other factor.
  void gradient(Backward& backward) const override {
    const Expression& g = backward.inputs[2];
    schema::MatMul plain = backward.parameters.as<schema::MatMul>();
    plain.beta = 0;
    plain.resultType = DataType::INHERIT;
    for (const int part : {kLeft, kRight}) {
      if (!backward.upstream[part].has_value()) continue;
      std::array factors{backward.inputs[0], backward.inputs[1]};
      factors[part] = *backward.upstream[part];
      const Expression term = call(forward_, factors, plain);
      backward.gradients[2] = backward.gradients[2].has_value() ? *backward.gradients[2] + term : term;
      const Parameters other = Parameters(plain).withWantedOutputs({part == kRight, part == kLeft});
      if (backward.wanted[1 - part]) backward.gradients[1 - part] = call(*this, {factors[0], factors[1], g}, other);
    }
  }

 private:
  const OpDefinition& forward_;
};

class MatMul final : public BuiltInDefinition {
 public:
  explicit MatMul(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) {
    gradientOp_ = std::make_unique<MatMulGradient>(*this);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    PartialShape& result = outputs.emplace(Factors(call).result());
    if (!isOfIntegers(call)) return;
    const auto& p = call.as<schema::MatMul>();
    if (p.alpha != 1 || p.beta != 0) refuse("an exact product takes no alpha or beta");
    result.type = accumulatedType(call, p.resultType, result.type);
  }

  void lower(const BoundCall& call) const override {
    if (isOfIntegers(call)) return paysToSeeRanges(call) ? lowerAtLaunch(*this, call) : BuiltInDefinition::lower(call);
    const auto& p = call.as<schema::MatMul>();
    const Factors factors(call);
    lowerProduct(call.lowering, {computeType(factors.type()), p.alpha, p.beta}, factors.matrices(call.input(0), kLeft),
                 factors.matrices(call.input(1), kRight), factors.matrices(call.output(), kResult));
  }

  /// Only for integers.
  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    return {integerProduct(inputs[0], inputs[1], parameters.as<schema::MatMul>())};
  }

  bool readsOutputs(const Parameters& parameters) const override { return parameters.as<schema::MatMul>().beta != 0; }
};

}  // namespace

Definition defineMatMul(const OpRow& row) { return std::make_unique<MatMul>(row); }

}  // namespace sd::ops
