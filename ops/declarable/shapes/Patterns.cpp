// Ops that lay out a pattern: range, fill, onehot and triu.
#include <algorithm>
#include <cmath>

#include "libnd4j/Types.h"
#include "ops/Eager.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

DataType typeOr(const Arguments& arguments, DataType otherwise) {
  return arguments.d.empty() ? otherwise : dataTypeFromNumber(static_cast<int>(arguments.d[0]));
}

/// start + i step for each i below `count`. It wraps.
NDArray progression(Long start, Long step, Long count, Device device) {
  const NDArray steps = NDArray::uninitialized(ShapeInfo(DataType::INT64, {count}), device);
  copyArray(NDArray::scalar(step), steps);
  NDArray terms = steps.cumsum(0, true);
  terms += start;
  return terms;
}

/// Likewise into a vector that is not empty, as a table of sums of two short progressions, which takes one pass.
void writeProgression(Long start, Long step, const NDArray& target) {
  constexpr Long kRow = 1024;
  const Long count = target.lengthOf();
  const Long rows = (count - 1) / kRow;
  if (rows == 0) return copyArray(progression(start, step, count, target.device()), target);
  const auto rowStep = static_cast<Long>(static_cast<uint64_t>(step) * kRow);
  const NDArray starts = progression(start, rowStep, rows + 1, target.device()).expandDims(-1);
  const NDArray offsets = progression(0, step, kRow, target.device());
  const Long stride = target.strides()[0];
  const auto rowsFrom = [&](Long first, Long height, Long width) {
    return std::array{starts.slice(0, first, height), offsets.slice(0, 0, width),
                      viewOf(target, {first * kRow * stride,
                                      ShapeInfo(target.dataType(), {height, width}, {kRow * stride, stride})})};
  };
  // The last row is too short to need memory, so a refusal comes before any write.
  std::array parts{rowsFrom(0, rows, kRow), rowsFrom(rows, 1, count - rows * kRow)};
  for (auto& [column, row, part] : parts) execute({builtIn(BuiltIn::add), {&column, &row}, {}}, {&part});
}

void runSelect(Lowering& lowering, const NDArray& condition, const NDArray& yes, const NDArray& no) {
  execute({builtIn(BuiltIn::select), {&condition, &yes, &no}, {}}, lowering.outputs);
}

/// A limit; or a start, a limit and perhaps a step. They are the inputs, or else the I or the T arguments. B argument 0
/// asks for TensorFlow's rules: the step must lead to the limit, and floats are counted in their own type.
class Range final : public BuiltInDefinition {
 public:
  explicit Range(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 0, .optionalInputs = 3, .tArguments = -2, .iArguments = -2}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    DataType type = call.arguments.i.empty() ? DataType::FLOAT32 : DataType::INT64;
    bool known = true;
    for (int i = 0; i < call.size(); ++i) {
      type = i == 0 ? call.inputs[0].type : promote(type, call.inputs[i].type);
      if (call.inputs[i].isComplete() && call.inputs[i].length() != 1)
        refuse("input ", i, " must be one number, not ", call.inputs[i]);
      known = known && call.inputs[i].elements() != nullptr;
    }
    const bool isStrict = !call.arguments.b.empty() && call.arguments.b[0];
    const Long count = !known          ? kUnknown
                       : isWhole(call) ? boundsOf<Long>(call).count(isStrict, type)
                                       : boundsOf<double>(call).count(isStrict, type);
    outputs.emplace(PartialShape(typeOr(call.arguments, type), {count}));
  }

  void lower(Lowering& lowering) const override {
    if (lowering.outputs[0]->isEmpty()) return;
    const NDArray z = lowering.withUnitAxes(*lowering.outputs[0], {lowering.outputs[0]->lengthOf()}).detach();
    if (isWhole(lowering.call)) {
      const Bounds<Long> bounds = boundsOf<Long>(lowering.call);
      return writeProgression(bounds.start, bounds.step, z);
    }
    const Bounds<double> bounds = boundsOf<double>(lowering.call);
    NDArray terms = NDArray::uninitialized(ShapeInfo(DataType::DOUBLE, z.extents()), lowering.device);
    writeProgression(0, 1, terms);
    terms *= bounds.step;
    terms += bounds.start;
    copyArray(terms, z);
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
    if (call.size() == 0) return !call.arguments.i.empty();
    return std::none_of(call.inputs.begin(), call.inputs.end(),
                        [](const PartialShape& input) { return isFloat(input.type); });
  }

  template <class T>
  static Bounds<T> boundsOf(const Call& call) {
    std::vector<T> given;
    for (const PartialShape& input : call.inputs) given.push_back(input.array->e<T>(0));
    if constexpr (std::floating_point<T>) {
      if (given.empty()) given.assign(call.arguments.t.begin(), call.arguments.t.end());
    } else {
      if (given.empty()) given.assign(call.arguments.i.begin(), call.arguments.i.end());
    }
    if (given.empty() || given.size() > 3) refuse("it takes a limit; or a start, a limit and perhaps a step");
    return given.size() == 1 ? Bounds<T>{0, given[0], 1}
                             : Bounds<T>{given[0], given[1], given.size() > 2 ? given[2] : 1};
  }
};

/// fill(extents), with the value in input 1, or else in T argument 0.
class Fill final : public BuiltInDefinition {
 public:
  explicit Fill(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1, .tArguments = -2}) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Parameter : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const bool fed = call.size() > 1;
    if (fed ? call.inputs[1].isComplete() && call.inputs[1].length() != 1 : call.arguments.t.empty())
      refuse("it takes one value, as input 1 or as T argument 0");
    const DataType type = typeOr(call.arguments, fed ? call.inputs[1].type : DataType::FLOAT32);
    const std::optional<AxisValues> extents = call.integers(0, {}, "the extents");
    outputs.emplace(extents.has_value() ? PartialShape(ShapeInfo(type, *extents)) : ofListedRank(type, call.inputs[0]));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    copyArray(call.size() > 1 ? lowering.withUnitAxes(call.array(1), {}) : NDArray::scalar(call.arguments.t[0]),
              *lowering.outputs[0]);
  }

  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] = reshapedLike(backward.g().sum(), backward.inputs[1]);
  }
};

/// onehot(indices). The I arguments are the new axis and its extent, and the T arguments the values for on and off. The
/// last three may be inputs instead.
class OneHot final : public BuiltInDefinition {
 public:
  explicit OneHot(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 3, .tArguments = -2, .iArguments = -2}) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Condition : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& indices = call.inputs[0];
    const DataType type = typeOr(call.arguments, call.size() > 2 ? call.inputs[2].type : DataType::FLOAT32);
    if (indices.rank() == kMaxRank || indices.shapeless)
      refuse("the indices must have a shape of fewer than ", kMaxRank, " axes");
    const std::optional<AxisValues> depth = call.integers(1, {integerOr(call.arguments, 1, -1)}, "the depth");
    if (depth.has_value() && (depth->size() != 1 || (*depth)[0] < 0))
      refuse("it takes a depth from 0 up, as input 1 or as I argument 1");
    std::vector<Long> extents(indices.extents.begin(), indices.extents.end());
    if (indices.ranked) extents.insert(extents.begin() + axisOf(call), depth.has_value() ? (*depth)[0] : kUnknown);
    outputs.emplace(indices.ranked ? PartialShape(type, extents) : PartialShape::unranked(type));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    Shapes result;
    infer(call, result);
    const int axis = axisOf(call);
    const Attributes values = call.attributes(2, 2, {1, 0});
    if (lowering.outputs[0]->isEmpty()) return;
    std::vector<Long> along(result[0].rank() - axis, 1);
    along[0] = result[0].extents[axis];
    const NDArray hits = call.array(0).expandDims(axis) == progression(0, 1, along[0], lowering.device).reshape(along);
    const auto valueOf = [&](int which) {
      return (call.size() > 2 + which ? call.array(2 + which).to(Device::host()).reshape({})
                                      : NDArray::scalar(values[which]))
          .cast(result[0].type);
    };
    runSelect(lowering, hits, valueOf(0), valueOf(1));
  }

  Flow flow() const override { return Flow::Stopped; }

 private:
  static int axisOf(const Call& call) {
    return normalizeAxis(integerOr(call.arguments, 0, -1), call.inputs[0].rank() + 1);
  }
};

/// triu(x): zeros below a diagonal of the last two axes, which is input 1 or else I argument 0.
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

  void lower(Lowering& lowering) const override {
    const NDArray& x = lowering.call.array(0);
    const AxisValues given = lowering.call.knownIntegers(1, {integerOr(lowering.call.arguments, 0, 0)}, "the diagonal");
    if (given.size() != 1) refuse("it takes one diagonal, not ", given.size());
    if (x.isEmpty()) return;
    const Long height = x.sizeAt(-2);
    const Long width = x.sizeAt(-1);
    // Each row of the mask is the row above it, moved on by one. So all are windows on one vector.
    const NDArray diagonals =
        (progression(0, 1, height + width, lowering.device) >= height + std::clamp(given[0], -height, width))
            .cast(computeType(x.dataType()));
    const NDArray kept = viewOf(diagonals, {height, ShapeInfo(diagonals.dataType(), {height, width}, {-1, 1})});
    runSelect(lowering, kept, x, NDArray(x.dataType(), {}));
  }

  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(*this, backward.withParameters({backward.g()}), backward.arguments);
  }
};

}  // namespace

Definition defineRange(const OpRow& row) { return std::make_unique<Range>(row); }
Definition defineFill(const OpRow& row) { return std::make_unique<Fill>(row); }
Definition defineOneHot(const OpRow& row) { return std::make_unique<OneHot>(row); }
Definition defineUpperTriangle(const OpRow& row) { return std::make_unique<UpperTriangle>(row); }

}  // namespace sd::ops
