#include "ops/declarable/nn/Sliding.h"

#include "libnd4j/Memory.h"
#include "ops/ElementJobs.h"

namespace sd::ops {
namespace {

/// For an extent, a stride, a padding and a window's reach, so that a Slide's sums fit in an int.
constexpr Long kLongest = Long{1} << 28;
/// Along an axis, so that float32 holds the number of any tap.
constexpr Long kMostTaps = 4096;

void requireWithin(Long value, Long lowest, Long highest, const char* what) {
  if (value < lowest || value > highest) refuse(what, " must be from ", lowest, " to ", highest, ", not ", value);
}

/// It takes x and g.
class SlidingGradient final : public BuiltInDefinition {
 public:
  SlidingGradient(const SlidingOp& forward, int iArguments)
      : BuiltInDefinition(gradientNameOf(forward), {.inputs = 2, .iArguments = iArguments}), forward_(forward) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 1 ? Role::Operand : forward_.gradientReadsOperands() ? Role::Condition : Role::Prototype;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    Shapes results;
    forward_.infer({call.inputs.first(1), call.arguments}, results);
    extentsOfRank(call.inputs[1], results[0].rank(), "like the result");
    requireShape(call.inputs[1], results[0], "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    requireFloatGradient(call.inputs[0].type, lowering.outputs[0]);
    if (lowering.outputs[0]->isEmpty()) return;
    forward_.lowerGradient(call.array(0), call.array(1), inferredOutput(*this, lowering), call.arguments);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] =
        forward_.changeAt(backward.inputs[0], backward.g(), backward.arguments).as(backward.inputs[1].dataType());
  }

 private:
  const SlidingOp& forward_;
};

}  // namespace

SlideArguments SlideArguments::of(const Arguments& arguments, int axis) {
  const ListView<Long> i = arguments.i;
  requireWithin(i[8], 0, 2, "the padding mode");
  const SlideArguments slide{i[axis], i[2 + axis], i[4 + axis], i[6 + axis], i[8] != 0};
  requireWithin(slide.taps, 1, kMostTaps, "a kernel's size");
  slide.check();
  return slide;
}

void SlideArguments::check() const {
  requireWithin(stride, 1, kLongest, "a stride");
  requireWithin(padding, 0, kLongest, "a padding");
  requireWithin(dilation, 1, kLongest / kMostTaps, "a dilation");
}

Long SlideArguments::windowsIn(Long extent) const {
  if (extent == kUnknown) return kUnknown;
  requireWithin(extent, 0, kLongest, "an image's height and width");
  if (same) return divideUp(extent, stride);
  const Long span = (taps - 1) * dilation + 1;
  if (span > extent + 2 * padding)
    refuse("a window spans ", span, " pixels, but the padded image only ", extent + 2 * padding);
  return (extent + 2 * padding - span) / stride + 1;
}

Slide SlideArguments::over(Long extent, Long windows) const {
  requireWithin(extent, 0, kLongest, "an image's height and width");
  requireWithin(taps, 0, kMostTaps, "a kernel's size");
  requireWithin(windows, 0, 4 * kLongest / stride + 1, "the number of windows");
  const auto narrow = [](Long number) { return static_cast<int>(number); };
  return {narrow(extent), narrow(taps), narrow(stride), narrow(padding), narrow(dilation), narrow(windows)};
}

AxisValues extentsOfRank(const PartialShape& input, int rank, const char* layout) {
  if (input.ranked && input.rank() != rank) refuse(input, " must have ", rank, " axes, ", layout);
  return input.ranked ? input.extents : AxisValues(std::vector(rank, kUnknown));
}

const NDArray& inferredOutput(const OpDefinition& op, Lowering& lowering) {
  Shapes results;
  op.infer(lowering.call, results);
  return lowering.withUnitAxes(*lowering.outputs[0], results[0].extents);
}

SlidingOp::SlidingOp(const OpRow& row, int iArguments)
    : BuiltInDefinition(row, {.inputs = 1, .iArguments = iArguments}) {
  gradientOp_ = std::make_unique<SlidingGradient>(*this, iArguments);
}

void SlidingOp::lower(Lowering& lowering) const {
  if (lowering.outputs[0]->isEmpty()) return;
  lowerForward(lowering.call.array(0), inferredOutput(*this, lowering), lowering.call.arguments);
}

Expression SlidingOp::changeAt(const Expression& /*x*/, const Expression& change, const Arguments& arguments) const {
  return call(*this, {change}, {.i = arguments.i});
}

}  // namespace sd::ops
