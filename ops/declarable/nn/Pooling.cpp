// Pooling over an image's windows.

#include "ops/declarable/nn/Extremes.h"
#include "ops/declarable/nn/Sliding.h"

namespace sd::ops {
namespace {

int heightAxis(const schema::Pooling& p) { return p.channelsLast ? 1 : 2; }

PartialShape pooledShape(const PartialShape& x, const schema::Pooling& p) {
  AxisValues extents = extentsOfRank(x, 4, "for the batch, the channels, the height and the width");
  for (const int axis : {0, 1}) {
    Long& extent = extents[heightAxis(p) + axis];
    extent = SlideParameters::of(p, axis).windowsIn(extent);
  }
  return {floatType(x.type), extents, x.order};
}

Tensor channelsFirst(const Call& call, const Tensor& tensor) {
  return call.as<schema::Pooling>().channelsLast ? tensor.permuted({0, 3, 1, 2}) : tensor;
}

/// SAME centres the windows on the image. Where they cover less than all of it, the padding is negative, as in ND4J.
Windows windowsOver(const BoundCall& call, const Tensor& x) {
  const auto along = [&](int axis) {
    const auto& p = call.as<schema::Pooling>();
    const SlideParameters given = SlideParameters::of(p, axis);
    const Long extent = x.extent(heightAxis(p) + axis);
    Slide slide = given.over(extent, given.windowsIn(extent));
    if (given.same) slide.padding = ((slide.windows - 1) * slide.stride + slide.reach() + 1 - slide.extent) / 2;
    return slide;
  };
  return {call.lowering, along(0), along(1)};
}

class PoolingOp : public SlidingOp {
 public:
  explicit PoolingOp(const OpRow& row) : SlidingOp(row) {}

  void infer(const Call& call, Shapes& outputs) const final {
    outputs.emplace(pooledShape(call.inputs[0], call.as<schema::Pooling>()));
  }
};

class AveragePool final : public PoolingOp {
 public:
  using PoolingOp::PoolingOp;

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    windowsOver(call, x).poolMeans(call.as<schema::Pooling>().countsPadding, channelsFirst(call, x),
                                   channelsFirst(call, z));
  }

  void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const override {
    windowsOver(call, x).spreadMeans(call.as<schema::Pooling>().countsPadding, channelsFirst(call, g),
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

  Expression changeAt(const Expression& x, const Expression& change, const Parameters& parameters) const override {
    return call(BuiltIn::maxpool2d_pick, {x, change}, parameters);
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
    extentsOfRank(call.inputs[0], 4, "like the values");
    requireShape(call.inputs[1], call.inputs[0], "the values");
    outputs.emplace(pooledShape(call.inputs[1], call.as<schema::Pooling>()));
  }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    windowsOver(call, call.input(0))
        .poolAtLargest(channelsFirst(call, call.input(0)), channelsFirst(call, call.input(1)),
                       channelsFirst(call, call.output()));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const OpDefinition& spread = *builtIn(BuiltIn::maxpool2d).gradientOp();
    backward.gradients[1] =
        call(spread, {backward.inputs[0], backward.g()}, backward.parameters).as(backward.inputs[1].dataType());
  }
};

/// The powers are taken in float64, where those of float32 have room.
class NormPool final : public BuiltInDefinition {
 public:
  explicit NormPool(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) { deriveGradientOp(); }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Pooling>();
    return {sumsOfPowers(inputs[0].as(DataType::DOUBLE), p).pow(1 / exponentOf(p))};
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& p = call.as<schema::Pooling>();
    if (p.p < 1) refuse("p must be at least 1, not ", p.p);
    outputs.emplace(pooledShape(call.inputs[0], p));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Pooling>();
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
    const auto& p = backward.parameters.as<schema::Pooling>();
    const double exponent = exponentOf(p);
    const Expression x = backward.inputs[0].as(DataType::DOUBLE);
    const Expression sums = sumsOfPowers(x, p);
    const Expression shares = select(sums == 0, 1, sums).pow(1 / exponent - 1) * backward.g() * tapsOf(p);
    const Expression spread = call(*builtIn(BuiltIn::avgpool2d).gradientOp(), {x, shares}, countingPadding(p));
    backward.gradients[0] = (spread * x.abs().pow(exponent - 1) * x.sign()).as(backward.inputs[0].dataType());
  }

 private:
  static double exponentOf(const schema::Pooling& p) { return static_cast<double>(p.p); }
  static double tapsOf(const schema::Pooling& p) { return static_cast<double>(p.kernel[0] * p.kernel[1]); }

  static schema::Pooling countingPadding(schema::Pooling p) {
    p.countsPadding = true;
    return p;
  }

  static Expression sumsOfPowers(const Expression& x, const schema::Pooling& p) {
    return call(BuiltIn::avgpool2d, {x.abs().pow(exponentOf(p))}, countingPadding(p)) * tapsOf(p);
  }
};

}  // namespace

Definition defineAveragePool(const OpRow& row) { return std::make_unique<AveragePool>(row); }
Definition defineMaxPool(const OpRow& row) { return std::make_unique<MaxPool>(row); }
Definition defineMaxPoolPick(const OpRow& row) { return std::make_unique<MaxPoolPick>(row); }
Definition defineNormPool(const OpRow& row) { return std::make_unique<NormPool>(row); }

}  // namespace sd::ops
