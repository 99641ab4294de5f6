// Ops that lay out a pattern: range, fill, onehot and triu.

#include <cmath>

#include "loops/kernels/Generator.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// An int64 tensor of first, first + 1, and so on.
Tensor countingFrom(Lowering& lowering, Long first, ListView<Long> extents) {
  Tensor numbers = lowering.temporary(ShapeInfo(DataType::INT64, extents));
  lowering.run(Generator{Generator::Kind::Integers, first}, {}, {numbers});
  return numbers;
}

/// The bounds are the inputs, or else one of the two lists.
class Range final : public BuiltInDefinition {
 public:
  explicit Range(const OpRow& row) : BuiltInDefinition(row, {.inputs = 0, .optionalInputs = 3}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& p = call.as<schema::Range>();
    DataType type = p.wholeBounds.empty() ? DataType::FLOAT32 : DataType::INT64;
    bool known = true;
    for (int i = 0; i < call.size(); ++i) {
      type = i == 0 ? call.inputs[0].type : promote(type, call.inputs[i].type);
      if (call.inputs[i].isComplete() && call.inputs[i].length() != 1)
        refuse("input ", i, " must be one number, not ", call.inputs[i]);
      known = known && call.inputs[i].elements() != nullptr;
    }
    const Long count = !known          ? kUnknown
                       : isWhole(call) ? boundsOf<Long>(call, p.wholeBounds).count(p.strict, type)
                                       : boundsOf<double>(call, p.bounds).count(p.strict, type);
    outputs.emplace(PartialShape(typeOr(p.resultType, type), {count}));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Range>();
    if (isWhole(call)) {
      const Bounds<Long> bounds = boundsOf<Long>(call, p.wholeBounds);
      return call.lowering.run(Generator{Generator::Kind::Integers, bounds.start, bounds.step}, {}, {call.output()});
    }
    const Bounds<double> bounds = boundsOf<double>(call, p.bounds);
    call.lowering.run(Generator{.kind = Generator::Kind::Reals, .start = bounds.start, .step = bounds.step}, {},
                      {call.output()});
  }

  Flow flow() const override { return Flow::Stopped; }

 private:
  template <class T>
  struct Bounds {
    T start;
    T limit;
    T step;

    Long count(bool isStrict, DataType type) const {
      if (step == 0) refuse("the step is 0");
      if (isStrict && (step > 0 ? start > limit : start < limit))
        refuse("a step of ", step, " leads from ", start, " away from ", limit,
               ", which TensorFlow's range does not allow");
      // A long double holds the difference of two int64 exactly.
      using Distance = std::conditional_t<std::floating_point<T>, double, long double>;
      const auto rounded = [&](Distance exact) -> Distance {
        return isStrict && isFloat(type) ? NDArray::scalar(static_cast<double>(exact)).cast(type).e<double>(0) : exact;
      };
      const Distance distance = rounded(static_cast<Distance>(limit) - static_cast<Distance>(start));
      const Distance steps = std::ceil(rounded(distance / static_cast<Distance>(step)));
      if (!(steps < 0x1p62)) refuse("a range from ", start, " to ", limit, " by ", step, " has too many elements");
      return steps > 0 ? static_cast<Long>(steps) : 0;
    }
  };

  static bool isWhole(const Call& call) {
    if (call.size() == 0) return !call.as<schema::Range>().wholeBounds.empty();
    return std::ranges::none_of(call.inputs, [](const PartialShape& input) { return isFloat(input.type); });
  }

  template <class T>
  static Bounds<T> boundsOf(const Call& call, ListView<T> listed) {
    std::vector<T> given;
    for (const PartialShape& input : call.inputs) given.push_back(input.array->e<T>(0));
    if (given.empty()) given.assign(listed.begin(), listed.end());
    if (given.empty() || given.size() > 3) refuse("it takes a limit; or a start, a limit and perhaps a step");
    return given.size() == 1 ? Bounds<T>{0, given[0], 1}
                             : Bounds<T>{given[0], given[1], given.size() > 2 ? given[2] : 1};
  }
};

/// fill(shape), with the value in input 1 if there is one.
class Fill final : public BuiltInDefinition {
 public:
  explicit Fill(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Parameter : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const bool fed = call.size() > 1;
    if (fed && call.inputs[1].isComplete() && call.inputs[1].length() != 1)
      refuse("it takes one value, not ", call.inputs[1]);
    const DataType type = typeOr(call.as<schema::Fill>().resultType, fed ? call.inputs[1].type : DataType::FLOAT32);
    const std::optional<AxisValues> shape = call.integers(0, {}, "the shape");
    outputs.emplace(shape.has_value() ? PartialShape(ShapeInfo(type, *shape)) : ofListedRank(type, call.inputs[0]));
  }

  void lower(const BoundCall& call) const override {
    if (call.size() == 1) return call.lowering.fill(call.output(), call.as<schema::Fill>().value);
    call.lowering.copy(call.input(1).reshaped({}), call.output());
  }

  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] = reshapedLike(backward.g().sum(), backward.inputs[1]);
  }
};

/// onehot(indices). The depth and the values for on and off may be further inputs.
class OneHot final : public BuiltInDefinition {
 public:
  explicit OneHot(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 3}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Condition : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& indices = call.inputs[0];
    if (indices.rank() == kMaxRank || indices.shapeless)
      refuse("the indices must have a shape of fewer than ", kMaxRank, " axes");
    const std::optional<AxisValues> depth = call.integers(1, {call.as<schema::OneHot>().depth}, "the depth");
    if (depth.has_value() && (depth->size() != 1 || (*depth)[0] < 0))
      refuse("it takes a depth from 0 up, as input 1 or as a parameter");
    std::vector<Long> extents(indices.extents.begin(), indices.extents.end());
    if (indices.ranked) extents.insert(extents.begin() + axisOf(call), depth.has_value() ? (*depth)[0] : kUnknown);
    outputs.emplace(indices.ranked ? PartialShape(typeOf(call), extents) : PartialShape::unranked(typeOf(call)));
  }

  void lower(const BoundCall& call) const override {
    static const std::array kFunctors{functorNamed("EqualTo"), functorNamed("Select")};
    const auto& p = call.as<schema::OneHot>();
    const auto valueOf = [&](int input, double otherwise) {
      const NDArray number = NDArray::scalar(call.knownNumber(input, otherwise));
      // An input may be an integer that no double holds.
      const NDArray exact = input < call.size() ? call.inputs[input].array->to(Device::host()).reshape({}) : number;
      return call.lowering.constant(exact.cast(typeOf(call)));
    };
    const Tensor on = valueOf(2, p.on);
    const Tensor off = valueOf(3, p.off);
    const Tensor& z = call.output();
    if (z.isEmpty()) return;
    const int axis = axisOf(call);
    std::vector<Long> classes(z.rank() - axis, 1);
    classes[0] = z.extent(axis);
    AxisValues places(z.extents());
    places[axis] = 1;
    const Tensor hits = call.lowering.temporary(ShapeInfo(DataType::BOOL, z.extents()));
    lowerElementwise(call.lowering, kFunctors[0],
                     {call.input(0).reshaped(places), countingFrom(call.lowering, 0, classes)}, hits);
    lowerElementwise(call.lowering, kFunctors[1], {hits, on, off}, z);
  }

  Flow flow() const override { return Flow::Stopped; }

 private:
  static int axisOf(const Call& call) {
    return normalizeAxis(call.as<schema::OneHot>().axis, call.inputs[0].rank() + 1);
  }

  static DataType typeOf(const Call& call) {
    return typeOr(call.as<schema::OneHot>().resultType, call.size() > 2 ? call.inputs[2].type : DataType::FLOAT32);
  }
};

/// triu(x): zeros below a diagonal of the last two axes, which may be input 1.
class UpperTriangle final : public BuiltInDefinition {
 public:
  explicit UpperTriangle(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1, .inplace = true}) {
    deriveGradientOp();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    if (x.ranked && x.rank() < 2) refuse("it takes an array of rank 2 or more");
    outputs.emplace(x.as(x.type));
  }

  void lower(const BoundCall& call) const override {
    static const std::array kFunctors{functorNamed("GreaterThanOrEqual"), functorNamed("Select")};
    Lowering& lowering = call.lowering;
    const Tensor& x = call.input(0);
    const AxisValues given = call.knownIntegers(1, {call.as<schema::Diagonal>().diagonal}, "the diagonal");
    if (given.size() != 1) refuse("it takes one diagonal, not ", given.size());
    if (x.isEmpty()) return;
    const Long height = x.extent(-2);
    const Long width = x.extent(-1);
    // Each row of the mask is the row above it, moved on by one. So all are views of one vector.
    const Tensor distances = countingFrom(lowering, -height - std::clamp(given[0], -height, width), {height + width});
    const Tensor diagonals = lowering.temporary(distances.shape.denseAs(computeType(x.dataType())));
    lowerElementwise(lowering, kFunctors[0], {distances, lowering.constant(NDArray::scalar(Long{0}))}, diagonals);
    const Tensor kept = diagonals.view({height, ShapeInfo(diagonals.dataType(), {height, width}, {-1, 1})});
    lowerElementwise(lowering, kFunctors[1], {kept, x, lowering.constant(NDArray(x.dataType(), {}))}, call.output());
  }

  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(*this, backward.withParameters({backward.g()}), backward.parameters);
  }
};

}  // namespace

Definition defineRange(const OpRow& row) { return std::make_unique<Range>(row); }
Definition defineFill(const OpRow& row) { return std::make_unique<Fill>(row); }
Definition defineOneHot(const OpRow& row) { return std::make_unique<OneHot>(row); }
Definition defineUpperTriangle(const OpRow& row) { return std::make_unique<UpperTriangle>(row); }

}  // namespace sd::ops
