// pad(x, amounts, value). The last two inputs are optional, and take the place of the parameters.

#include "loops/kernels/Resample.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

enum class PadMode : Long { Constant, Reflect, Symmetric, Edge, Wrap };

/// Along one axis. A negative amount cuts elements off, and the rest is then padded.
struct Padding {
  Long extent;
  Long before;
  Long after;

  Long padded() const { return extent == kUnknown ? kUnknown : before + extent + after; }
  /// The elements that stay, and where they start in x and in the result.
  Long kept() const { return std::max(extent + std::min(before, Long{0}) + std::min(after, Long{0}), Long{0}); }
  Long source() const { return std::max(-before, Long{0}); }
  Long target() const { return std::max(before, Long{0}); }

  /// The element of x at a place of the result.
  Long sourceOf(Long place, PadMode mode) const {
    const Long index = place - target();
    if (mode == PadMode::Edge || kept() == 1) return source() + std::clamp(index, Long{0}, kept() - 1);
    const Long period = mode == PadMode::Wrap ? kept() : mode == PadMode::Symmetric ? 2 * kept() : 2 * kept() - 2;
    const Long phase = (index % period + period) % period;
    return source() + (phase < kept() ? phase : period - phase - (mode == PadMode::Symmetric ? 1 : 0));
  }
};

/// One for each axis, or none while the amounts or the rank are unknown.
std::vector<Padding> paddingsOf(const Call& call, int amountsInput) {
  constexpr Long kMostPadding = Long{1} << 40;
  const PartialShape& x = call.inputs[0];
  const auto& p = call.as<schema::Pad>();
  requireWithin(p.mode, 0, static_cast<Long>(PadMode::Wrap), "the mode");
  std::vector<Long> amounts(p.amounts.begin(), p.amounts.end());
  if (call.size() > amountsInput) {
    const PartialShape& given = call.inputs[amountsInput];
    if (given.length() > 2 * kMaxRank || !isInteger(given.type))
      refuse("the amounts must be pairs of integers, not ", given);
    if (given.elements() == nullptr && given.length() != 0) return {};
    amounts = given.length() == 0 ? std::vector<Long>() : given.array->toVector<Long>();
  }
  if (amounts.size() % 2 != 0 || (x.ranked && std::ssize(amounts) > 2 * x.rank()))
    refuse("it takes two amounts for each padded axis, unlike ", ListView<Long>(amounts));
  if (!x.ranked) return {};
  amounts.insert(amounts.begin(), 2 * x.rank() - amounts.size(), 0);
  std::vector<Padding> paddings;
  for (size_t axis = 0; std::cmp_less(axis, x.rank()); ++axis) {
    const Padding& own =
        paddings.emplace_back(Padding{x.extents[static_cast<int>(axis)], amounts[2 * axis], amounts[2 * axis + 1]});
    for (const Long amount : {own.before, own.after}) {
      if (amount < -kMostPadding || amount > kMostPadding) refuse("an amount must be within 2^40 of 0, not ", amount);
    }
    if (own.extent == kUnknown) continue;
    if (own.before + own.extent + own.after < 0)
      refuse("the amounts take more from axis ", axis, " than its ", own.extent, " elements");
    if (PadMode{p.mode} != PadMode::Constant && own.kept() == 0 && own.padded() > 0)
      refuse("axis ", axis, " has no element to pad with");
  }
  return paddings;
}

PartialShape paddedShape(const Call& call, int amountsInput) {
  const PartialShape& x = call.inputs[0];
  const std::vector<Padding> paddings = paddingsOf(call, amountsInput);
  PartialShape shape = x.as(x.type);
  for (int axis = 0; axis < x.rank(); ++axis)
    shape.extents[axis] = paddings.empty() ? kUnknown : paddings[axis].padded();
  return shape;
}

/// Extends the elements from `first` up to `end` of z along an axis to its start, by copies that double in length.
void extendToStart(Lowering& lowering, const Tensor& z, int axis, Long first, Long end, PadMode mode) {
  const Long kept = end - first;
  if (mode == PadMode::Edge || kept == 1) return lowering.copy(z.sliced(axis, first, 1), z.sliced(axis, 0, first));
  const Long skipped = mode == PadMode::Reflect ? 1 : 0;
  while (first > 0) {
    const Long whole = (end - first - skipped) / (kept - skipped) * (kept - skipped);
    const Long count = std::min(first, whole);
    lowering.copy(
        mode == PadMode::Wrap ? z.sliced(axis, first + whole - 1, count, -1) : z.sliced(axis, first + skipped, count),
        z.sliced(axis, first - 1, count, -1));
    first -= count;
  }
}

void lowerPad(Lowering& lowering, Tensor x, const Tensor& z, ListView<Padding> paddings, PadMode mode,
              const Tensor& value) {
  Tensor filled = z;
  for (int axis = 0; axis < z.rank(); ++axis) {
    if (paddings[axis].kept() == 0) return lowering.copy(value, z, x.dataType());
    x = x.sliced(axis, paddings[axis].source(), paddings[axis].kept());
    filled = filled.sliced(axis, paddings[axis].target(), paddings[axis].kept());
  }
  lowering.copy(x, filled);
  for (int axis = z.rank() - 1; axis >= 0; --axis) {
    // The axes after this one are whole by now.
    Tensor slab = z;
    for (int other = 0; other < axis; ++other)
      slab = slab.sliced(other, paddings[other].target(), paddings[other].kept());
    const Long extent = z.extent(axis);
    const Long first = paddings[axis].target();
    const Long end = first + paddings[axis].kept();
    for (const bool atEnd : {false, true}) {
      const Tensor side = atEnd ? slab.sliced(axis, extent - 1, extent, -1) : slab;
      const Long missing = atEnd ? extent - end : first;
      if (missing == 0) continue;
      mode == PadMode::Constant ? lowering.copy(value, side.sliced(axis, 0, missing), x.dataType())
                                : extendToStart(lowering, side, axis, missing, missing + end - first, mode);
    }
  }
}

/// The op takes x, g and perhaps the amounts.
class PadGradient final : public BuiltInDefinition {
 public:
  explicit PadGradient(const OpDefinition& forward) : BuiltInDefinition(forward, {.inputs = 2, .optionalInputs = 1}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return std::array{Role::Prototype, Role::Operand, Role::Parameter}.at(input);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[1], paddedShape(call, 2), "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(const BoundCall& call) const override {
    const Tensor& dx = call.output();
    requireFloatGradient(call.inputs[0].type, &dx);
    if (dx.isEmpty()) return;
    const Tensor g = call.inputApart(1).reshaped(paddedShape(call, 2).extents);
    if (g.isEmpty()) return call.lowering.fill(dx, 0);
    std::vector<Padding> paddings = paddingsOf(call, 2);
    const PadMode mode{call.as<schema::Pad>().mode};
    if (mode == PadMode::Constant) {
      for (Padding& own : paddings) own = {own.padded(), -own.before, -own.after};
      return lowerPad(call.lowering, g, dx, paddings, mode, call.lowering.constant(NDArray::scalar(0.0)));
    }
    std::vector<AxisMap> maps;
    for (int axis = 0; axis < dx.rank(); ++axis) {
      const Padding& own = paddings[axis];
      if (own.before == 0 && own.after == 0) continue;
      SparseMatrix picks(own.extent, own.padded());
      for (Long place = 0; place < own.padded(); ++place) picks.add(own.sourceOf(place, mode), 1), picks.endRow();
      maps.push_back({axis, picks.transposed()});
    }
    lowerResampling(call.lowering, g, maps, dx);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    schema::Pad linear = backward.parameters.as<schema::Pad>();
    linear.value = 0;
    backward.gradients[1] =
        call(BuiltIn::pad, backward.withParameters({backward.g()}), linear).as(backward.inputs[1].dataType());
  }
};

class Pad final : public BuiltInDefinition {
 public:
  explicit Pad(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 2}) {
    gradientOp_ = std::make_unique<PadGradient>(*this);
  }

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 1 ? Role::Parameter : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    if (call.size() > 2 && call.inputs[2].isComplete() && call.inputs[2].length() != 1)
      refuse("the value must be one number, not ", call.inputs[2]);
    outputs.emplace(paddedShape(call, 1));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Pad>();
    const Tensor& z = call.output();
    if (z.isEmpty()) return;
    requireDistinctElements({&z});
    const Tensor value =
        call.size() > 2 ? call.inputApart(2).reshaped({}) : call.lowering.constant(NDArray::scalar(p.value));
    lowerPad(call.lowering, call.inputApart(0), z, paddingsOf(call, 1), PadMode{p.mode}, value);
  }

  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    const std::vector<Expression>& inputs = backward.inputs;
    backward.gradients[0] = call(*gradientOp_, backward.withParameters({inputs[0], backward.g()}), backward.parameters);
    if (inputs.size() < 3 || !backward.wanted[2]) return;
    schema::Pad ones = backward.parameters.as<schema::Pad>();
    ones.value = 1;
    const Expression isPadding = call(*this, {inputs[0].filledWith(0), inputs[1]}, ones);
    backward.gradients[2] = reshapedLike(select(isPadding, backward.g(), 0).sum(), inputs[2]).as(inputs[2].dataType());
  }
};

}  // namespace

Definition definePad(const OpRow& row) { return std::make_unique<Pad>(row); }

}  // namespace sd::ops
