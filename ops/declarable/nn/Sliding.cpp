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

/// The op takes x and g.
class SlidingGradient final : public BuiltInDefinition {
 public:
  explicit SlidingGradient(const SlidingOp& forward) : BuiltInDefinition(forward, {.inputs = 2}), forward_(forward) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 1 ? Role::Operand : forward_.gradientReadsOperands() ? Role::Condition : Role::Prototype;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    Shapes results;
    forward_.infer({call.inputs.first(1), call.parameters}, results);
    extentsOfRank(call.inputs[1], results[0].rank(), "like the result");
    requireShape(call.inputs[1], results[0], "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(const BoundCall& call) const override {
    requireFloatGradient(call.inputs[0].type, call.outputs[0]);
    if (!call.output().isEmpty()) forward_.lowerGradient(call, call.input(0), call.input(1), call.output());
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] =
        forward_.changeAt(backward.inputs[0], backward.g(), backward.parameters).as(backward.inputs[1].dataType());
  }

 private:
  const SlidingOp& forward_;
};

}  // namespace

void SlideParameters::requireHeightAndWidth(ListView<ListView<Long>> lists) {
  for (const ListView<Long> list : lists) {
    if (list.size() != 2) refuse("each list must have a number for the height and the width, unlike ", list);
  }
}

void SlideParameters::checkKernel(Long paddingMode) const {
  requireWithin(paddingMode, 0, 2, "the padding mode");
  requireWithin(taps, 1, kMostTaps, "a kernel's size");
}

void SlideParameters::check() const {
  requireWithin(stride, 1, kLongest, "a stride");
  requireWithin(padding, 0, kLongest, "a padding");
  requireWithin(dilation, 1, kLongest / kMostTaps, "a dilation");
}

Long SlideParameters::windowsIn(Long extent) const {
  if (extent == kUnknown) return kUnknown;
  requireWithin(extent, 0, kLongest, "an image's height and width");
  if (same) return divideUp(extent, stride);
  const Long span = (taps - 1) * dilation + 1;
  if (span > extent + 2 * padding)
    refuse("a window spans ", span, " pixels, but the padded image only ", extent + 2 * padding);
  return (extent + 2 * padding - span) / stride + 1;
}

Slide SlideParameters::over(Long extent, Long windows) const {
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

SlidingOp::SlidingOp(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {
  gradientOp_ = std::make_unique<SlidingGradient>(*this);
}

void SlidingOp::lower(const BoundCall& call) const {
  if (!call.output().isEmpty()) lowerForward(call, call.input(0), call.output());
}

Expression SlidingOp::changeAt(const Expression& /*x*/, const Expression& change, const Parameters& parameters) const {
  return call(*this, {change}, parameters);
}

}  // namespace sd::ops
