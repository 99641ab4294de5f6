// The ops that take or give a shape: reshape, broadcast_to, shape_of and size.
#include <algorithm>

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// The shape may be input 1.
class Reshape final : public ViewDefinition {
 public:
  explicit Reshape(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1}) {}

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(shapeOf(call)); }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    const std::optional<View> view = inOrder(base, shapeOf(call).extents, orderOf(call.parameters));
    return view.has_value() ? std::vector{*view} : std::vector<View>();
  }

  /// If x cannot be seen under the new shape, the output or a dense stand-in for it is seen under the old one.
  void lower(const BoundCall& call) const override {
    const Tensor& x = call.input(0);
    if (!views(call, x.shape).empty()) return ViewDefinition::lower(call);
    const char order = orderOf(call.parameters);
    const Tensor& z = call.output();
    if (const std::optional<View> view = inOrder(z.shape, x.extents(), order))
      return call.lowering.copy(x, z.view(*view));
    const Tensor dense = call.lowering.temporary(ShapeInfo(x.dataType(), x.extents(), order));
    call.lowering.copy(x, dense);
    call.lowering.copy(dense.view(*inOrder(dense.shape, z.extents(), order)), z);
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(*this, {backward.g(), backward.inputs[0].shapeOf()},
                                 schema::Reshape{.fortranOrder = orderOf(backward.parameters) == 'f'});
  }

 private:
  static char orderOf(const Parameters& parameters) {
    return parameters.as<schema::Reshape>().fortranOrder ? 'f' : 'c';
  }

  static std::optional<View> inOrder(const ShapeInfo& shape, ListView<Long> extents, char order) {
    if (order == 'c') return reshaped(shape, extents);
    const std::optional<View> reversed =
        reshaped(transposed(shape).shape, std::vector(extents.rbegin(), extents.rend()));
    return reversed.has_value() ? std::optional(transposed(reversed->shape)) : std::nullopt;
  }

  /// Puts x's extents in place of the zeros. Says whether they were all known.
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
    const auto& p = call.as<schema::Reshape>();
    std::optional<AxisValues> given = call.integers(1, p.shape, "the shape");
    if (!given.has_value()) return ofListedRank(x.type, call.inputs[1]);
    if (p.zeroCopies && !copyExtents(x, *given)) return {x.type, *given};

    PartialShape shape(x.type, *given, orderOf(call.parameters));
    const auto open = static_cast<int>(std::find(given->begin(), given->end(), -1) - given->begin());
    const bool isOpen = open < shape.rank();
    if (isOpen) shape.extents[open] = 1;
    if (!shape.isComplete()) refuse("only one of the extents ", ListView<Long>(*given), " may be -1");
    const Long fixed = shape.length();
    const Long length = x.length();
    if (isOpen && fixed == 0 && length <= 0 && p.ignoresZeros) {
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

/// The shape may be input 1.
class BroadcastTo final : public ViewDefinition {
 public:
  explicit BroadcastTo(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> extents = call.integers(1, call.as<schema::Shape>().shape, "the shape");
    if (!extents.has_value()) {
      outputs.emplace(ofListedRank(x.type, call.inputs[1]));
      return;
    }
    // 1 stands for an unknown extent, since it fits any.
    PartialShape smallest = x;
    for (int axis = 0; axis < x.rank(); ++axis) smallest.extents[axis] = std::abs(x.extents[axis]);
    outputs.emplace(x.type, broadcastView(smallest.dense(), *extents).shape.extents());
  }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    return {broadcastView(base, call.knownIntegers(1, call.as<schema::Shape>().shape, "the shape"))};
  }

  void gradient(Backward& backward) const override { backward.gradients[0] = sumTo(backward.g(), backward.inputs[0]); }
};

class ShapeOf final : public BuiltInDefinition {
 public:
  /// With `multiplied`, it gives the product of the extents.
  ShapeOf(const OpRow& row, bool multiplied) : BuiltInDefinition(row, {.inputs = 1}), multiplied_(multiplied) {}

  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return Role::Prototype;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    outputs.emplace(multiplied_ ? PartialShape(DataType::INT64, {})
                                : PartialShape(DataType::INT64, {x.ranked ? std::ssize(extentsOf(x)) : kUnknown}));
  }

  void lower(const BoundCall& call) const override {
    const std::vector<Long> extents = extentsOf(call.inputs[0]);
    const NDArray numbers =
        multiplied_ ? NDArray::scalar(call.inputs[0].length()) : NDArray::create<Long>({std::ssize(extents)}, extents);
    call.lowering.copy(call.lowering.constant(numbers), call.output());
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
