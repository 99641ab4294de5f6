// Pooling over an image's windows. The I arguments are im2col's, then one of the op's own, and then whether the
// channels come last.
#include "libnd4j/Types.h"
#include "ops/Eager.h"
#include "ops/declarable/nn/Sliding.h"

namespace sd::ops {
namespace {

constexpr size_t kOwnArgument = 9;

int heightAxis(const Arguments& arguments) { return integerOr(arguments, kOwnArgument + 1, 0) == 0 ? 2 : 1; }

PartialShape pooledShape(const PartialShape& x, const Arguments& arguments) {
  AxisValues extents = extentsOfRank(x, 4, "for the batch, the channels, the height and the width");
  for (const int axis : {0, 1}) {
    Long& extent = extents[heightAxis(arguments) + axis];
    extent = SlideArguments::of(arguments, axis).windowsIn(extent);
  }
  return {floatType(x.type), extents, x.order};
}

NDArray channelsFirst(const NDArray& array, const Arguments& arguments) {
  return viewOf(array, heightAxis(arguments) == 2 ? View{0, array.shape()} : permuted(array.shape(), {0, 3, 1, 2}));
}

/// SAME centres the windows on the image. Where they cover less than all of it, the padding is negative, as in ND4J.
Slides slidesOver(const NDArray& x, const Arguments& arguments) {
  const auto along = [&](int axis) {
    const SlideArguments given = SlideArguments::of(arguments, axis);
    const Long extent = x.sizeAt(heightAxis(arguments) + axis);
    Slide slide = given.over(extent, given.windowsIn(extent));
    if (given.same) slide.padding = ((slide.windows - 1) * slide.stride + slide.reach() + 1 - slide.extent) / 2;
    return slide;
  };
  return {along(0), along(1)};
}

class Pool : public SlidingOp {
 public:
  explicit Pool(const OpRow& row) : SlidingOp(row, 9) {}

  void infer(const Call& call, Shapes& outputs) const final {
    outputs.emplace(pooledShape(call.inputs[0], call.arguments));
  }
};

/// Its own argument says whether the padding counts.
class AveragePool final : public Pool {
 public:
  using Pool::Pool;

  void lowerForward(const NDArray& x, const NDArray& z, const Arguments& arguments) const override {
    poolMeans(slidesOver(x, arguments), countsPadding(arguments), channelsFirst(x, arguments),
              channelsFirst(z, arguments));
  }

  void lowerGradient(const NDArray& x, const NDArray& g, const NDArray& dx, const Arguments& arguments) const override {
    spreadMeans(slidesOver(x, arguments), countsPadding(arguments), channelsFirst(g, arguments),
                channelsFirst(dx, arguments));
  }

 private:
  static bool countsPadding(const Arguments& arguments) { return integerOr(arguments, kOwnArgument, 0) != 0; }
};

class MaxPool final : public Pool {
 public:
  using Pool::Pool;

  void lowerForward(const NDArray& x, const NDArray& z, const Arguments& arguments) const override {
    const NDArray images = channelsFirst(x, arguments);
    poolAtLargest(slidesOver(x, arguments), images, images, channelsFirst(z, arguments));
  }

  void lowerGradient(const NDArray& x, const NDArray& g, const NDArray& dx, const Arguments& arguments) const override {
    spreadToLargest(slidesOver(x, arguments), channelsFirst(x, arguments), channelsFirst(g, arguments),
                    channelsFirst(dx, arguments));
  }

  Expression changeAt(const Expression& x, const Expression& change, const Arguments& arguments) const override {
    return call(BuiltIn::maxpool2d_pick, {x, change}, arguments);
  }

  bool gradientReadsOperands() const override { return true; }
};

/// The elements of input 1 at the places where max pooling takes input 0.
class MaxPoolPick final : public BuiltInDefinition {
 public:
  explicit MaxPoolPick(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2, .iArguments = 9}) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Condition : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    extentsOfRank(call.inputs[0], 4, "like the values");
    requireShape(call.inputs[1], call.inputs[0], "the values");
    outputs.emplace(pooledShape(call.inputs[1], call.arguments));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    if (lowering.outputs[0]->isEmpty()) return;
    poolAtLargest(slidesOver(call.array(0), call.arguments), channelsFirst(call.array(0), call.arguments),
                  channelsFirst(call.array(1), call.arguments),
                  channelsFirst(inferredOutput(*this, lowering), call.arguments));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const OpDefinition& spread = *builtIn(BuiltIn::maxpool2d).gradientOp();
    backward.gradients[1] =
        call(spread, {backward.inputs[0], backward.g()}, backward.arguments).as(backward.inputs[1].dataType());
  }
};

/// Its own argument is p. The powers are taken in float64, where those of float32 have room.
class NormPool final : public BuiltInDefinition {
 public:
  explicit NormPool(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .iArguments = 10}) { deriveGradientOp(); }

  void infer(const Call& call, Shapes& outputs) const override {
    if (call.arguments.i[kOwnArgument] < 1) refuse("p must be at least 1, not ", call.arguments.i[kOwnArgument]);
    outputs.emplace(pooledShape(call.inputs[0], call.arguments));
  }

  void lower(Lowering& lowering) const override {
    requirePowersInRange(lowering.call.array(0).detach(), lowering.call.arguments);
    lowerByDecomposition(*this, lowering);
  }

  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const override {
    return {sumsOfPowers(inputs[0].as(DataType::DOUBLE), arguments).pow(1 / pOf(arguments))};
  }

  Flow flow() const override { return Flow::Gradient; }

  /// A window of zeros passes nothing on.
  void gradient(Backward& backward) const override {
    const Arguments& arguments = backward.arguments;
    const double p = pOf(arguments);
    const Expression x = backward.inputs[0].as(DataType::DOUBLE);
    const Expression sums = sumsOfPowers(x, arguments);
    const Expression shares = select(sums == 0, 1, sums).pow(1 / p - 1) * backward.g() * tapsOf(arguments);
    const Expression spread = call(*builtIn(BuiltIn::avgpool2d).gradientOp(), {x, shares}, countingPadding(arguments));
    backward.gradients[0] = (spread * x.abs().pow(p - 1) * x.sign()).as(backward.inputs[0].dataType());
  }

 private:
  static double pOf(const Arguments& arguments) { return static_cast<double>(arguments.i[kOwnArgument]); }
  static double tapsOf(const Arguments& arguments) { return static_cast<double>(arguments.i[0] * arguments.i[1]); }

  static void requirePowersInRange(const NDArray& x, const Arguments& arguments) {
    // Float64 holds the sixth power of any float32.
    if (x.isEmpty() || pOf(arguments) <= (x.dataType() == DataType::DOUBLE ? 1 : 6)) return;
    const double largest = std::max(-x.min().e<double>(0), x.max().e<double>(0));
    const double power = std::pow(largest, pOf(arguments));
    if (std::isfinite(largest) && largest > 0 && !(std::isnormal(power) && std::isfinite(power * tapsOf(arguments))))
      refuse("float64 cannot hold ", largest, " to the power ", pOf(arguments), "; scale the images, or lower p");
  }

  static Arguments countingPadding(const Arguments& arguments) {
    std::vector<Long> all(arguments.i.begin(), arguments.i.end());
    all[kOwnArgument] = 1;
    return {.i = all};
  }

  static Expression sumsOfPowers(const Expression& x, const Arguments& arguments) {
    return call(BuiltIn::avgpool2d, {x.abs().pow(pOf(arguments))}, countingPadding(arguments)) * tapsOf(arguments);
  }
};

}  // namespace

Definition defineAveragePool(const OpRow& row) { return std::make_unique<AveragePool>(row); }
Definition defineMaxPool(const OpRow& row) { return std::make_unique<MaxPool>(row); }
Definition defineMaxPoolPick(const OpRow& row) { return std::make_unique<MaxPoolPick>(row); }
Definition defineNormPool(const OpRow& row) { return std::make_unique<NormPool>(row); }

}  // namespace sd::ops
