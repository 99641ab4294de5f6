// The ops that take or give a list of extents: reshape, broadcast_to, shape_of and size.
#include <algorithm>

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// The extents are input 1, or else the I arguments. Those may start with minus the order's character. With B
/// argument 0, an extent of 0 stands for x's along the same axis. With B argument 1, extents of 0 are left out
/// when the -1 is worked out, as in TensorFlow.
class Reshape final : public ViewDefinition {
 public:
  explicit Reshape(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1, .iArguments = -2}) {}

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(shapeOf(call)); }

  std::vector<InputView> views(const Call& call) const override {
    const std::optional<View> window = inOrder(call.array(0).shape(), shapeOf(call).extents, orderOf(call.arguments));
    if (!window.has_value()) return {};
    return {{0, *window}};
  }

  /// If x cannot be seen under the new extents, the output or a dense stand-in for it is seen under the old ones.
  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    if (!views(call).empty()) return ViewDefinition::lower(lowering);
    const NDArray& x = call.array(0);
    const char order = orderOf(call.arguments);
    const NDArray& z = *lowering.outputs[0];
    if (const std::optional<View> window = inOrder(z.shape(), x.extents(), order))
      return lowering.run(copyJob(x, lowering.view(z, *window)));
    const NDArray& dense = lowering.temporary(ShapeInfo(x.dataType(), x.extents(), order));
    lowering.run(copyJob(x, dense));
    lowering.run(copyJob(lowering.view(dense, *inOrder(dense.shape(), z.extents(), order)), z));
  }

  bool fuses(const Call& /*call*/) const override { return true; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(*this, {backward.g(), call(BuiltIn::shape_of, {backward.inputs[0]})},
                                 {.i = {-Long{orderOf(backward.arguments)}}});
  }

 private:
  static bool namesOrder(const Arguments& arguments) {
    return !arguments.i.empty() && (arguments.i[0] == -Long{'c'} || arguments.i[0] == -Long{'f'});
  }

  static char orderOf(const Arguments& arguments) {
    return namesOrder(arguments) ? static_cast<char>(-arguments.i[0]) : 'c';
  }

  static std::optional<View> inOrder(const ShapeInfo& shape, ListView<Long> extents, char order) {
    if (order == 'c') return reshaped(shape, extents);
    const std::optional<View> turned = reshaped(transposed(shape).shape, std::vector(extents.rbegin(), extents.rend()));
    return turned.has_value() ? std::optional(transposed(turned->shape)) : std::nullopt;
  }

  /// In place of the zeros. Says whether they were all known.
  static bool copyExtents(const PartialShape& x, AxisValues& extents) {
    bool known = true;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (extents[axis] < kUnknown) refuse("an extent cannot be ", extents[axis]);
      if (extents[axis] != 0) continue;
      if (x.ranked && axis >= x.rank()) refuse(x, " has no axis ", axis, " whose extent a 0 could stand for");
      extents[axis] = x.ranked ? x.extents[axis] : kUnknown;
      known = known && extents[axis] != kUnknown;
    }
    return known;
  }

  static Long productWithoutZeros(const PartialShape& shape) {
    Long product = 1;
    for (const Long extent : shape.extents) {
      if (__builtin_mul_overflow(product, std::max<Long>(extent, 1), &product)) refuse(shape, " is too large");
    }
    return product;
  }

  static PartialShape shapeOf(const Call& call) {
    const PartialShape& x = call.inputs[0];
    std::optional<AxisValues> given =
        call.integers(1, call.arguments.i.subspan(namesOrder(call.arguments) ? 1 : 0), "the extents");
    if (!given.has_value()) return ofListedRank(x.type, call.inputs[1]);
    if (!call.arguments.b.empty() && call.arguments.b[0] && !copyExtents(x, *given)) return {x.type, *given};

    PartialShape shape(x.type, *given, orderOf(call.arguments));
    const auto open = static_cast<int>(std::find(given->begin(), given->end(), -1) - given->begin());
    const bool isOpen = open < shape.rank();
    if (isOpen) shape.extents[open] = 1;
    if (!shape.isComplete()) refuse("only one of the extents ", ListView<Long>(*given), " may be -1");
    const Long fixed = shape.length();
    const Long length = x.length();
    if (isOpen && fixed == 0 && length <= 0 && call.arguments.b.size() > 1 && call.arguments.b[1]) {
      shape.extents[open] = length == kUnknown ? kUnknown : productWithoutZeros(x) / productWithoutZeros(shape);
      return shape;
    }
    const bool fits =
        isOpen ? fixed != 0 && (length == kUnknown || length % fixed == 0) : length == kUnknown || length == fixed;
    if (!fits) refuse(x, " cannot be reshaped to ", ListView<Long>(*given));
    if (isOpen) shape.extents[open] = length == kUnknown ? kUnknown : length / fixed;
    return shape;
  }
};

/// The extents are input 1, or else the I arguments.
class BroadcastTo final : public ViewDefinition {
 public:
  explicit BroadcastTo(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> extents = call.integers(1, call.arguments.i, "the extents");
    if (!extents.has_value()) {
      outputs.emplace(ofListedRank(x.type, call.inputs[1]));
      return;
    }
    // 1 stands for an unknown extent, since it fits any.
    PartialShape smallest = x;
    for (int axis = 0; axis < x.rank(); ++axis) smallest.extents[axis] = std::abs(x.extents[axis]);
    outputs.emplace(x.type, broadcastView(smallest.dense(), *extents).shape.extents());
  }

  std::vector<InputView> views(const Call& call) const override {
    return {{0, broadcastView(call.array(0).shape(), call.knownIntegers(1, call.arguments.i, "the extents"))}};
  }

  void gradient(Backward& backward) const override { backward.gradients[0] = sumTo(backward.g(), backward.inputs[0]); }
};

class ShapeOf final : public BuiltInDefinition {
 public:
  /// With `multiplied`, it gives the product of the extents.
  ShapeOf(const OpRow& row, bool multiplied) : BuiltInDefinition(row, {.inputs = 1}), multiplied_(multiplied) {}

  Role roleOf(int /*input*/, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return Role::Prototype;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    outputs.emplace(multiplied_ ? PartialShape(DataType::INT64, {})
                                : PartialShape(DataType::INT64, {x.ranked ? std::ssize(extentsOf(x)) : kUnknown}));
  }

  void lower(Lowering& lowering) const override {
    if (multiplied_) return copyArray(NDArray::scalar(lowering.call.inputs[0].length()), *lowering.outputs[0]);
    const std::vector<Long> extents = extentsOf(lowering.call.inputs[0]);
    lowering.run(
        copyJob(NDArray::create<Long>({std::ssize(extents)}, extents).to(lowering.device), *lowering.outputs[0]));
  }

  Flow flow() const override { return Flow::Stopped; }

 private:
  /// The empty array that has no shape counts as a vector.
  static std::vector<Long> extentsOf(const PartialShape& x) {
    return x.shapeless ? std::vector<Long>{0} : std::vector(x.extents.begin(), x.extents.end());
  }

  bool multiplied_;
};

}  // namespace

Definition defineReshape(const OpRow& row) { return std::make_unique<Reshape>(row); }
Definition defineBroadcastTo(const OpRow& row) { return std::make_unique<BroadcastTo>(row); }
Definition defineShapeOf(const OpRow& row) { return std::make_unique<ShapeOf>(row, false); }
Definition defineSize(const OpRow& row) { return std::make_unique<ShapeOf>(row, true); }

}  // namespace sd::ops
