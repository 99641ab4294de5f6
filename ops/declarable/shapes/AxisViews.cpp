// Views that add, drop, cut or reverse axes: expand_dims, squeeze, slice and reverse. And stop_gradient.
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// The same elements, with unit axes added or dropped. The axes may be input 1.
class UnitAxes final : public ViewDefinition {
 public:
  UnitAxes(const OpRow& row, bool adds) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1}), adds_(adds) {}

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(shapeOf(call)); }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    const PartialShape shape = shapeOf(call);
    if (!shape.isComplete()) refuse("the data of the axes is a null pointer");
    return {*reshaped(base, shape.extents)};
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = reshapedLike(backward.g(), backward.inputs[0]);
  }

 private:
  PartialShape shapeOf(const Call& call) const {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> axes =
        call.integers(1, adds_ ? call.as<schema::NewAxes>().axes : call.as<schema::Axes>().axes, "the axes");
    if (x.shapeless) refuse("an empty array with no shape has no axes");
    if (!x.ranked) return PartialShape::unranked(x.type);
    if (!axes.has_value()) return withListedAxes(x, call.inputs[1], adds_ ? 1 : -1);
    return adds_ ? expanded(x, *axes) : squeezed(x, *axes);
  }

  /// The axes are counted in the result.
  static PartialShape expanded(const PartialShape& x, const AxisValues& axes) {
    const int rank = x.rank() + axes.size();
    if (rank > kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
    const AxisSet added = axes.size() == 0 ? AxisSet() : axisSetOf(axes, rank);
    if (static_cast<int>(added.count()) != axes.size()) refuse("the axes ", ListView<Long>(axes), " are out of range");
    PartialShape shape(x.type, {});
    for (int axis = 0, old = 0; axis < rank; ++axis) shape.extents.push_back(added[axis] ? 1 : x.extents[old++]);
    return shape;
  }

  /// With no axes, all of extent 1 go.
  static PartialShape squeezed(const PartialShape& x, const AxisValues& axes) {
    if (axes.size() == 0 && !x.isComplete()) return PartialShape::unranked(x.type);
    const AxisSet named = axisSetOf(axes, x.rank());
    PartialShape shape(x.type, {});
    for (int axis = 0; axis < x.rank(); ++axis) {
      const bool isUnit = x.extents[axis] == 1 || x.extents[axis] == kUnknown;
      if (named[axis] && !isUnit && !named.all()) refuse("axis ", axis, " of ", x, " does not have extent 1");
      if (!named[axis] || !isUnit) shape.extents.push_back(x.extents[axis]);
    }
    return shape;
  }

  bool adds_;
};

/// The axes may be input 1. With none, all are reversed.
class Reverse final : public ViewDefinition {
 public:
  explicit Reverse(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1, .inplace = true}) {
    deriveGradientOp();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> axes = call.integers(1, call.as<schema::Axes>().axes, "the axes");
    if (axes.has_value() && x.ranked) axisSetOf(*axes, x.rank());
    outputs.emplace(x.as(x.type));
  }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    View view{0, base};
    const AxisSet axes = axisSetOf(call.knownIntegers(1, call.as<schema::Axes>().axes, "the axes"), view.shape.rank());
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
      const Long extent = view.shape.extents()[axis];
      if (axes[axis]) view = narrowed(view, axis, extent - 1, extent, -1);
    }
    return {view};
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(*this, backward.withParameters({backward.g()}), backward.parameters);
  }
};

/// A start and a size for each axis: they may be inputs 1 and 2. A size of -1 takes the rest.
class Slice final : public ViewDefinition {
 public:
  explicit Slice(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 2}) { deriveGradientOp(); }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<Block> block = blockOf(call);
    outputs.emplace(block.has_value() ? PartialShape(x.type, block->sizes)
                    : x.ranked        ? PartialShape(x.type, std::vector(x.rank(), kUnknown))
                                      : PartialShape::unranked(x.type));
  }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    const std::optional<Block> block = blockOf(call);
    if (!block.has_value()) refuse("the data of the starts or the sizes is a null pointer");
    View view{0, base};
    for (int axis = 0; axis < block->sizes.size(); ++axis)
      view = narrowed(view, axis, block->starts[axis], block->sizes[axis]);
    return {view};
  }

  void gradient(Backward& backward) const override {
    const auto& p = backward.parameters.as<schema::Slice>();
    const bool fed = backward.inputs.size() > 1;
    const Expression starts = fed ? backward.inputs[1].as(DataType::INT64) : integersBeside(backward.g(), p.starts);
    const Expression sizes = fed ? backward.inputs[2].as(DataType::INT64) : integersBeside(backward.g(), p.sizes);
    const Expression ends = select(sizes < 0 || (starts < 0 && starts + sizes == 0), 0x1p62, starts + sizes);
    backward.gradients[0] = call(*builtIn(BuiltIn::strided_slice).gradientOp(),
                                 {backward.inputs[0], backward.g(), starts, ends, starts * 0 + 1}, {});
  }

 private:
  struct Block {
    AxisValues starts;
    AxisValues sizes;
  };

  static std::optional<Block> blockOf(const Call& call) {
    const PartialShape& x = call.inputs[0];
    const auto& p = call.as<schema::Slice>();
    if (call.size() == 2) refuse("the starts and the sizes are inputs together, or not at all");
    const std::optional<AxisValues> starts = call.integers(1, p.starts, "the starts");
    const std::optional<AxisValues> sizes = call.integers(2, p.sizes, "the sizes");
    if (!starts.has_value() || !sizes.has_value() || !x.ranked) return std::nullopt;
    if (starts->size() != x.rank() || sizes->size() != x.rank() || x.shapeless)
      refuse("it takes a start and a size for each axis");
    Block block{*starts, *sizes};
    for (int axis = 0; axis < x.rank(); ++axis) {
      const Long extent = x.extents[axis];
      Long& start = block.starts[axis];
      Long& size = block.sizes[axis];
      if (start < 0 && p.refusesNegative)
        refuse("the start ", start, " is negative, which TensorFlow's slice does not allow");
      const bool startFits = extent == kUnknown || (start >= -extent && start <= extent);
      if (extent != kUnknown && startFits && start < 0) start += extent;
      if (!startFits || size < -1 || (extent != kUnknown && size > extent - start))
        refuse(size, " elements from index ", (*starts)[axis], " do not fit axis ", axis, " of ", x);
      if (size == -1 && extent != kUnknown) size = extent - start;
    }
    return block;
  }
};

class StopGradient final : public ViewDefinition {
 public:
  explicit StopGradient(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .inplace = true}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }
  std::vector<View> views(const Call& /*call*/, const ShapeInfo& base) const override { return {{0, base}}; }
  Flow flow() const override { return Flow::Stopped; }
};

}  // namespace

Definition defineExpandDims(const OpRow& row) { return std::make_unique<UnitAxes>(row, true); }
Definition defineSqueeze(const OpRow& row) { return std::make_unique<UnitAxes>(row, false); }
Definition defineReverse(const OpRow& row) { return std::make_unique<Reverse>(row); }
Definition defineSlice(const OpRow& row) { return std::make_unique<Slice>(row); }
Definition defineStopGradient(const OpRow& row) { return std::make_unique<StopGradient>(row); }

}  // namespace sd::ops
