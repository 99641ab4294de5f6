// Views that add, drop, cut or turn round axes: expand_dims, squeeze, slice and reverse. And stop_gradient.
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// The same elements, with unit axes added or dropped. The axes are input 1, or else the I arguments.
class UnitAxes final : public ViewDefinition {
 public:
  UnitAxes(const OpRow& row, bool adds)
      : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1, .iArguments = -2}), adds_(adds) {}

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(shapeOf(call)); }

  std::vector<InputView> views(const Call& call) const override {
    const PartialShape shape = shapeOf(call);
    if (!shape.isComplete()) refuse("the data of the axes is a null pointer");
    return {{0, *reshaped(call.array(0).shape(), shape.extents)}};
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = reshapedLike(backward.g(), backward.inputs[0]);
  }

 private:
  PartialShape shapeOf(const Call& call) const {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> axes = call.integers(1, call.arguments.i, "the axes");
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

/// The axes are input 1, or else the I arguments. With none, all are turned round.
class Reverse final : public ViewDefinition {
 public:
  explicit Reverse(const OpRow& row)
      : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1, .inplace = true, .iArguments = -2}) {
    deriveGradientOp();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> axes = call.integers(1, call.arguments.i, "the axes");
    if (axes.has_value() && x.ranked) axisSetOf(*axes, x.rank());
    outputs.emplace(x.as(x.type));
  }

  std::vector<InputView> views(const Call& call) const override {
    View window{0, call.array(0).shape()};
    const AxisSet axes = axisSetOf(call.knownIntegers(1, call.arguments.i, "the axes"), window.shape.rank());
    for (int axis = 0; axis < window.shape.rank(); ++axis) {
      const Long extent = window.shape.extents()[axis];
      if (axes[axis]) window = narrowed(window, axis, extent - 1, extent, -1);
    }
    return {{0, window}};
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(*this, backward.withParameters({backward.g()}), backward.arguments);
  }
};

/// A start and a size for each axis: inputs 1 and 2, or else the I arguments. A size of -1 takes the rest. With B
/// argument 0, a negative start is refused, as in TensorFlow.
class Slice final : public ViewDefinition {
 public:
  explicit Slice(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 2, .iArguments = -2}) {
    deriveGradientOp();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<Box> box = boxOf(call);
    outputs.emplace(box.has_value() ? PartialShape(x.type, box->sizes)
                    : x.ranked      ? PartialShape(x.type, std::vector(x.rank(), kUnknown))
                                    : PartialShape::unranked(x.type));
  }

  std::vector<InputView> views(const Call& call) const override {
    const std::optional<Box> box = boxOf(call);
    if (!box.has_value()) refuse("the data of the starts or the sizes is a null pointer");
    View window{0, call.array(0).shape()};
    for (int axis = 0; axis < box->sizes.size(); ++axis)
      window = narrowed(window, axis, box->starts[axis], box->sizes[axis]);
    return {{0, window}};
  }

  void gradient(Backward& backward) const override {
    const ListView<Long> listed = backward.arguments.i;
    const auto half = static_cast<Long>(listed.size() / 2);
    const auto list = [&](int which) {
      if (backward.inputs.size() > 1) return backward.inputs[1 + which].as(DataType::INT64);
      return backward.g().builder->constant(NDArray::create<Long>({half}, listed.subspan(which * half, half)));
    };
    const Expression starts = list(0);
    const Expression sizes = list(1);
    const Expression ends = select(sizes < 0 || (starts < 0 && starts + sizes == 0), 0x1p62, starts + sizes);
    backward.gradients[0] =
        call(*builtIn(BuiltIn::strided_slice).gradientOp(),
             {backward.inputs[0], backward.g(), starts, ends, starts * 0 + 1}, {.i = {0, 0, 0, 0, 0}});
  }

 private:
  struct Box {
    AxisValues starts;
    AxisValues sizes;
  };

  static std::optional<Box> boxOf(const Call& call) {
    const PartialShape& x = call.inputs[0];
    const ListView<Long> listed = call.arguments.i;
    if (call.size() == 2) refuse("the starts and the sizes are inputs together, or not at all");
    const std::optional<AxisValues> starts = call.integers(1, listed.first(listed.size() / 2), "the starts");
    const std::optional<AxisValues> sizes = call.integers(2, listed.subspan(listed.size() / 2), "the sizes");
    if (!starts.has_value() || !sizes.has_value() || !x.ranked) return std::nullopt;
    if (starts->size() != x.rank() || sizes->size() != x.rank() || x.shapeless)
      refuse("it takes a start and a size for each axis");
    Box box{*starts, *sizes};
    for (int axis = 0; axis < x.rank(); ++axis) {
      const Long extent = x.extents[axis];
      Long& start = box.starts[axis];
      Long& size = box.sizes[axis];
      if (start < 0 && !call.arguments.b.empty() && call.arguments.b[0])
        refuse("the start ", start, " is negative, which TensorFlow's slice does not allow");
      const bool startFits = extent == kUnknown || (start >= -extent && start <= extent);
      if (extent != kUnknown && startFits && start < 0) start += extent;
      if (!startFits || size < -1 || (extent != kUnknown && size > extent - start))
        refuse(size, " elements from index ", (*starts)[axis], " do not fit axis ", axis, " of ", x);
      if (size == -1 && extent != kUnknown) size = extent - start;
    }
    return box;
  }
};

class StopGradient final : public ViewDefinition {
 public:
  explicit StopGradient(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .inplace = true}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }
  std::vector<InputView> views(const Call& call) const override { return {{0, {0, call.array(0).shape()}}}; }
  Flow flow() const override { return Flow::Stopped; }
};

}  // namespace

Definition defineExpandDims(const OpRow& row) { return std::make_unique<UnitAxes>(row, true); }
Definition defineSqueeze(const OpRow& row) { return std::make_unique<UnitAxes>(row, false); }
Definition defineReverse(const OpRow& row) { return std::make_unique<Reverse>(row); }
Definition defineSlice(const OpRow& row) { return std::make_unique<Slice>(row); }
Definition defineStopGradient(const OpRow& row) { return std::make_unique<StopGradient>(row); }

}  // namespace sd::ops
