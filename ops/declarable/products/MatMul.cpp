// matmul(x, y). Three I arguments say whether x, y and the result are transposed, and the T arguments are alpha and
// beta. With a D argument, integers are multiplied exactly, into that type.
#include <algorithm>

#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/products/IntegerProduct.h"

namespace sd::ops {
namespace {

enum Part { kLeft, kRight, kResult };

double alphaOf(const Arguments& arguments) { return arguments.t.empty() ? 1 : arguments.t[0]; }
double betaOf(const Arguments& arguments) { return arguments.t.size() < 2 ? 0 : arguments.t[1]; }

bool isOfIntegers(const Call& call) {
  return !call.arguments.d.empty() && !isFloat(call.inputs[0].type) && !isFloat(call.inputs[1].type);
}

/// The shapes of a product. As in NumPy, a vector is a row on the left and a column on the right.
class Factors {
 public:
  explicit Factors(const Call& call)
      : x_(call.inputs[0]), y_(call.inputs[1]), flags_(call.arguments.i), batch_(PartialShape::unranked(x_.type)) {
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

  /// An array of a part's shape as a batch of matrices, with the rank that all three then have.
  const NDArray* matrices(Lowering& lowering, const NDArray& array, Part part, bool turned = false) const {
    const PartialShape own = part == kResult ? result() : part == kLeft ? x_ : y_;
    const bool hasRows = part == kRight || x_.rank() > 1;
    const bool hasColumns = part == kLeft || y_.rank() > 1;
    if (hasRows && hasColumns && own.rank() == batch_.rank() + 2 && array.rankOf() == own.rank() &&
        isTransposed(part) == turned)
      return &array;
    std::vector<Long> extents(own.extents.begin(), own.extents.end());
    if (!hasColumns) extents.push_back(1);
    if (!hasRows) extents.insert(extents.end() - 1, 1);
    extents.insert(extents.begin(), batch_.rank() + 2 - extents.size(), 1);
    AxisValues axes;
    for (int axis = 0; axis < std::ssize(extents); ++axis) axes.push_back(axis);
    if (isTransposed(part) != turned) std::swap(axes[axes.size() - 1], axes[axes.size() - 2]);
    return &lowering.view(array, permuted(reshaped(array.shape(), extents)->shape, axes));
  }

 private:
  bool isTransposed(Part part) const {
    const bool isMatrix = (part == kRight || x_.rank() > 1) && (part == kLeft || y_.rank() > 1);
    return isMatrix && std::ssize(flags_) > part && flags_[part] != 0;
  }

  Long extentOf(const PartialShape& factor, Part part, bool columns) const {
    return factor.extents[factor.rank() - (factor.rank() == 1 || columns != isTransposed(part) ? 1 : 2)];
  }

  static PartialShape batchOf(const PartialShape& factor) {
    return {factor.type, ListView<Long>(factor.extents).first(std::max(factor.rank() - 2, 0))};
  }

  const PartialShape& x_;
  const PartialShape& y_;
  ListView<Long> flags_;
  PartialShape batch_;
};

class MatMulGradient final : public BuiltInDefinition {
 public:
  explicit MatMulGradient(const OpDefinition& forward)
      : BuiltInDefinition(gradientNameOf(forward), {.inputs = 3, .outputs = 2}), forward_(forward) {
    descriptor_.setOutputsOptional();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[2], Factors(call).result(), "the upstream gradient");
    for (const PartialShape& factor : call.inputs.first(2)) outputs.emplace(factor.as(factor.type));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    const NDArray* dx = lowering.outputs[0];
    const NDArray* dy = lowering.outputs[1];
    requireFloatGradient(call.inputs[0].type, dx);
    requireFloatGradient(call.inputs[1].type, dy);
    if (hasElements(call.array(2))) requireDistinctElements({dx, dy});
    const Factors factors(call);
    const DataType type = computeType(promote(factors.type(), call.inputs[2].type));
    const double alpha = alphaOf(call.arguments);
    const auto matrices = [&](const NDArray& array, Part part, bool turned = false) {
      return factors.matrices(lowering, array, part, turned);
    };
    const NDArray* x = matrices(lowering.apartFromOutputs(0), kLeft, true);
    const NDArray* g = matrices(lowering.apartFromOutputs(2), kResult);
    if (dx != nullptr)
      lowering.run(ProductJob{type, g, matrices(call.array(1), kRight, true), matrices(*dx, kLeft), alpha});
    if (dy != nullptr) lowering.run(ProductJob{type, x, g, matrices(*dy, kRight), alpha});
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  bool writesAnyLayout() const override { return true; }
  Flow flow() const override { return Flow::Gradient; }

  /// Each output is linear in g and in the other factor.
  void gradient(Backward& backward) const override {
    const Expression& g = backward.inputs[2];
    Arguments arguments{.t = {alphaOf(backward.arguments)}, .i = backward.arguments.i};
    for (const int part : {kLeft, kRight}) {
      if (!backward.upstream[part].has_value()) continue;
      std::array factors{backward.inputs[0], backward.inputs[1]};
      factors[part] = *backward.upstream[part];
      const Expression term = call(forward_, factors, arguments);
      backward.gradients[2] = backward.gradients[2].has_value() ? *backward.gradients[2] + term : term;
      arguments.b = {part == kRight, part == kLeft};
      if (backward.wanted[1 - part]) backward.gradients[1 - part] = call(*this, {factors[0], factors[1], g}, arguments);
    }
  }

 private:
  const OpDefinition& forward_;
};

class MatMul final : public BuiltInDefinition {
 public:
  explicit MatMul(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2, .iArguments = -2}) {
    gradientOp_ = std::make_unique<MatMulGradient>(*this);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    PartialShape& result = outputs.emplace(Factors(call).result());
    if (!isOfIntegers(call)) return;
    if (alphaOf(call.arguments) != 1 || betaOf(call.arguments) != 0) refuse("an exact product takes no alpha or beta");
    result.type = accumulatedType(call, result.type);
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    if (isOfIntegers(call))
      return multiplyIntegers(call.array(0), call.array(1), call.arguments.i, *lowering.outputs[0]);
    const Factors factors(call);
    lowering.run(ProductJob{computeType(factors.type()), factors.matrices(lowering, call.array(0), kLeft),
                            factors.matrices(lowering, call.array(1), kRight),
                            factors.matrices(lowering, *lowering.outputs[0], kResult), alphaOf(call.arguments),
                            betaOf(call.arguments)});
  }

  bool fuses(const Call& call) const override { return !isOfIntegers(call); }
  bool writesAnyLayout() const override { return true; }
  bool readsOutputs(const Arguments& arguments) const override { return betaOf(arguments) != 0; }
};

}  // namespace

Definition defineMatMul(const OpRow& row) { return std::make_unique<MatMul>(row); }

}  // namespace sd::ops
