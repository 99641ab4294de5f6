// Pooling over an image's windows.

#include <numeric>

#include "loops/kernels/Windows.h"
#include "ops/declarable/LinearOp.h"
#include "ops/declarable/images/Sliding.h"
#include "ops/declarable/nn/Extremes.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

int dimensionsOf(const schema::Pool& p) { return static_cast<int>(p.kernel.size()); }
int firstImageAxis(const schema::Pool& p) { return p.channelsLast ? 1 : 2; }

SlideParameters poolingSlide(const schema::Pool& p, int axis) {
  const Long taps = SlideParameters::tapsIn(p.kernel, axis);
  SlideParameters slide = SlideParameters::of(p, axis, dimensionsOf(p), taps, taps);
  slide.ceilMode = p.ceilMode;
  return slide;
}

PartialShape pooledShape(const PartialShape& x, const schema::Pool& p) {
  // Float32 holds the number of any tap.
  constexpr Long kMostInWindow = 1 << 24;
  if (p.kernel.empty() || p.kernel.size() > Slides::kAxes) refuse("a kernel has 1 to 3 sizes, unlike ", p.kernel);
  AxisValues extents = extentsOfRank(x, dimensionsOf(p) + 2, "for the batch, the channels and each size of the kernel");
  Long taps = 1;
  for (int axis = 0; axis < dimensionsOf(p); ++axis) {
    Long& extent = extents[firstImageAxis(p) + axis];
    extent = poolingSlide(p, axis).windowsIn(extent);
    taps *= p.kernel[axis];
    if (taps > kMostInWindow) refuse("a window has at most ", kMostInWindow, " taps, unlike ", p.kernel);
  }
  return {floatType(x.type), extents, x.order};
}

Tensor channelsFirst(const Call& call, const Tensor& tensor) {
  return call.as<schema::Pool>().channelsLast ? tensor.movedAxis(-1, 1) : tensor;
}

Windows windowsOver(const BoundCall& call, const Tensor& x) {
  const auto& p = call.as<schema::Pool>();
  Slides slides;
  for (int axis = 0; axis < dimensionsOf(p); ++axis) {
    const SlideParameters given = poolingSlide(p, axis);
    const Long extent = x.extent(firstImageAxis(p) + axis);
    slides.along(axis, dimensionsOf(p)) = given.over(extent, given.windowsIn(extent));
  }
  return {call.lowering, slides};
}

class PoolingOp : public LinearOp {
 public:
  explicit PoolingOp(const OpRow& row) : LinearOp(row) {}

  void infer(const Call& call, Shapes& outputs) const final {
    outputs.emplace(pooledShape(call.inputs[0], call.as<schema::Pool>()));
  }
};

class AveragePool final : public PoolingOp {
 public:
  using PoolingOp::PoolingOp;

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    windowsOver(call, x).poolMeans(call.as<schema::Pool>().countsPadding, channelsFirst(call, x),
                                   channelsFirst(call, z));
  }

  void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const override {
    windowsOver(call, x).spreadMeans(call.as<schema::Pool>().countsPadding, channelsFirst(call, g),
                                     channelsFirst(call, dx));
  }
};

class MaxPool final : public PoolingOp {
 public:
  using PoolingOp::PoolingOp;

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    const Tensor images = channelsFirst(call, x);
    windowsOver(call, x).poolAtLargest(images, images, channelsFirst(call, z));
  }

  void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const override {
    windowsOver(call, x).spreadToLargest(channelsFirst(call, x), channelsFirst(call, g), channelsFirst(call, dx));
  }

  Expression changeAt(std::vector<Expression> inputs, const Expression& change,
                      const Parameters& parameters) const override {
    return call(BuiltIn::max_pool_pick, {inputs[0], change}, parameters);
  }

  bool gradientReadsOperands() const override { return true; }
};

/// The elements of input 1 at the places where max pooling takes input 0.
class MaxPoolPick final : public BuiltInDefinition {
 public:
  explicit MaxPoolPick(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Condition : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    pooledShape(call.inputs[0], call.as<schema::Pool>());
    requireShape(call.inputs[1], call.inputs[0], "the values");
    outputs.emplace(pooledShape(call.inputs[1], call.as<schema::Pool>()));
  }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    windowsOver(call, call.input(0))
        .poolAtLargest(channelsFirst(call, call.input(0)), channelsFirst(call, call.input(1)),
                       channelsFirst(call, call.output()));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const OpDefinition& spread = *builtIn(BuiltIn::max_pool).gradientOp();
    backward.gradients[1] =
        call(spread, {backward.inputs[0], backward.g()}, backward.parameters).as(backward.inputs[1].dataType());
  }
};

class MaxPoolIndices final : public CompositeDefinition {
 public:
  explicit MaxPoolIndices(const OpRow& row) : CompositeDefinition(row, {.inputs = 1}) {}

  Flow flow() const override { return Flow::Stopped; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Pool>();
    const Expression& x = inputs[0];
    const Expression image = extentsBetween(x, firstImageAxis(p), firstImageAxis(p) + dimensionsOf(p));
    Expression places = call(BuiltIn::reshape, {countingTo(image.prod()).as(DataType::DOUBLE), image});
    if (p.channelsLast) places = places.expandDims(-1);
    return {
        call(BuiltIn::max_pool_pick, {x, call(BuiltIn::broadcast_to, {places, x.shapeOf()})}, p).as(DataType::INT64)};
  }
};

/// The powers are taken in float64, where those of float32 have room.
class NormPool final : public BuiltInDefinition {
 public:
  explicit NormPool(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) { deriveGradientOp(); }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Pool>();
    return {sumsOfPowers(inputs[0].as(DataType::DOUBLE), p).pow(1 / exponentOf(p))};
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& p = call.as<schema::Pool>();
    if (p.p < 1) refuse("p must be at least 1, not ", p.p);
    outputs.emplace(pooledShape(call.inputs[0], p));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Pool>();
    const auto refuseIfOutOfRange = [exponent = exponentOf(p), taps = tapsOf(p)](double smallest, double largest) {
      const double magnitude = std::max(-smallest, largest);
      const double power = std::pow(magnitude, exponent);
      if (std::isfinite(magnitude) && magnitude > 0 && !(std::isnormal(power) && std::isfinite(power * taps)))
        refuse("float64 cannot hold ", magnitude, " to the power ", exponent, "; scale the images, or lower p");
    };
    // Float64 holds the sixth power of any float32.
    if (p.p > (call.inputs[0].type == DataType::DOUBLE ? 1 : 6))
      checkExtremes(call.lowering, call.input(0), refuseIfOutOfRange);
    BuiltInDefinition::lower(call);
  }

  Flow flow() const override { return Flow::Gradient; }

  /// A window of zeros passes nothing on.
  void gradient(Backward& backward) const override {
    const auto& p = backward.parameters.as<schema::Pool>();
    const double exponent = exponentOf(p);
    const Expression x = backward.inputs[0].as(DataType::DOUBLE);
    const Expression sums = sumsOfPowers(x, p);
    const Expression shares = select(sums == 0, 1, sums).pow(1 / exponent - 1) * backward.g() * tapsOf(p);
    const Expression spread = call(*builtIn(BuiltIn::avg_pool).gradientOp(), {x, shares}, countingPadding(p));
    backward.gradients[0] = (spread * x.abs().pow(exponent - 1) * x.sign()).as(backward.inputs[0].dataType());
  }

 private:
  static double exponentOf(const schema::Pool& p) { return static_cast<double>(p.p); }
  static double tapsOf(const schema::Pool& p) {
    return std::accumulate(p.kernel.begin(), p.kernel.end(), 1.0, std::multiplies<>());
  }

  /// For means that divide by all of a window's taps.
  static schema::Pool countingPadding(schema::Pool p) {
    std::vector<Long> padding(2 * p.kernel.size());
    for (int axis = 0; axis < dimensionsOf(p); ++axis) {
      padding[axis] = poolingSlide(p, axis).before;
      padding[dimensionsOf(p) + axis] = poolingSlide(p, axis).roomAfter();
    }
    p.padding = padding;
    p.ceilMode = false;
    p.countsPadding = true;
    return p;
  }

  static Expression sumsOfPowers(const Expression& x, const schema::Pool& p) {
    return call(BuiltIn::avg_pool, {x.abs().pow(exponentOf(p))}, countingPadding(p)) * tapsOf(p);
  }
};

}  // namespace

Definition defineAveragePool(const OpRow& row) { return std::make_unique<AveragePool>(row); }
Definition defineMaxPool(const OpRow& row) { return std::make_unique<MaxPool>(row); }
Definition defineMaxPoolIndices(const OpRow& row) { return std::make_unique<MaxPoolIndices>(row); }
Definition defineMaxPoolPick(const OpRow& row) { return std::make_unique<MaxPoolPick>(row); }
Definition defineNormPool(const OpRow& row) { return std::make_unique<NormPool>(row); }

}  // namespace sd::ops
