// Segment reductions. Each takes x, and an id for each slice over x's first axes. The count may be input 2.

#include "libnd4j/Types.h"
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/indexing/Places.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// What an empty segment gets.
NDArray identityOf(Combination how, DataType type) {
  const double lowest = type == DataType::BOOL ? 0 : -HUGE_VAL;
  const double extreme = how == Combination::Min ? HUGE_VAL : lowest;
  return NDArray::scalar(how == Combination::Multiply ? 1 : how >= Combination::Min ? extreme : 0).cast(type);
}

class SegmentOp : public ShapedFormula {
 public:
  explicit SegmentOp(const OpRow& row) : ShapedFormula(row, {.inputs = 2, .optionalInputs = 1}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return std::array{Role::Operand, Role::Condition, Role::Parameter}.at(input);
  }

 protected:
  /// As a vector of one.
  static Expression countOf(ListView<Expression> inputs, const Parameters& parameters) {
    return inputs.size() > 2 ? inputs[2].as(DataType::INT64).reshape({1})
                             : integersBeside(inputs[0], {parameters.as<schema::Segments>().count});
  }

  static PartialShape segmentsOf(const Call& call, DataType type) {
    const PartialShape& x = call.inputs[0];
    const PartialShape& ids = call.inputs[1];
    const std::optional<AxisValues> count = call.integers(2, {call.as<schema::Segments>().count}, "the count");
    if (count.has_value() && (count->size() != 1 || (*count)[0] < 0))
      refuse("the count must be one number from 0 up, not ", ListView<Long>(*count));
    if (!isInteger(ids.type) || ids.shapeless) refuse("the ids must be an array of integers, not ", ids);
    if (!x.ranked || !ids.ranked) return PartialShape::unranked(type);
    if (!hasFirstExtentsOf(ids, x)) refuse("the ids must have the first extents of the array");
    if (x.rank() - ids.rank() == kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
    PartialShape shape(type, {count.has_value() ? (*count)[0] : kUnknown});
    for (int axis = ids.rank(); axis < x.rank(); ++axis) shape.extents.push_back(x.extents[axis]);
    return shape;
  }
};

class SegmentReduction final : public SegmentOp {
 public:
  using SegmentOp::SegmentOp;

  void infer(const Call& call, Shapes& outputs) const override {
    combinationOf(call.as<schema::Segments>().combination);
    outputs.emplace(segmentsOf(call, typeOf(call)));
  }

  void lower(const BoundCall& call) const override {
    const Combination how = combinationOf(call.as<schema::Segments>().combination);
    lowerScatter(call.lowering, {call.output(), 0, call.input(1), call.input(0), false, true}, how,
                 call.lowering.constant(identityOf(how, typeOf(call))), call.output());
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const Long combination = parameters.as<schema::Segments>().combination;
    const std::vector<PartialShape> shapes = shapesOf(inputs);
    const Expression start =
        inputs[0].builder->constant(identityOf(combinationOf(combination), typeOf({shapes, parameters})));
    const Expression extents =
        countOf(inputs, parameters).concat(0, {extentsBetween(inputs[0], knownRankOf(inputs[1], 0, "the ids"))});
    return {call(BuiltIn::scatter_slices, {call(BuiltIn::broadcast_to, {start, extents}), inputs[1], inputs[0]},
                 schema::Scatter{combination, 0, true})};
  }

 private:
  static DataType typeOf(const Call& call) {
    const DataType own = call.inputs[0].type;
    return call.as<schema::Segments>().widens ? typeOr(widenedType(own, own), own) : own;
  }
};

class SegmentMean final : public SegmentOp {
 public:
  using SegmentOp::SegmentOp;

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(segmentsOf(call, floatType(call.inputs[0].type)));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const DataType type = floatType(inputs[0].dataType());
    const Expression& ids = inputs[1];
    const auto total = [&](const Expression& terms) {
      return call(BuiltIn::segment_reduce, {terms, ids, countOf(inputs, parameters)});
    };
    const Expression sums = total(inputs[0].as(DataType::DOUBLE));
    const Expression sizes = total(call(BuiltIn::broadcast_to, {integerBeside(ids, 1), ids.shapeOf()}));
    return {(sums / alongAxis(sizes.maximum(1).as(sums.dataType()), sums, 0)).as(type)};
  }
};

}  // namespace

Definition defineSegmentReduction(const OpRow& row) { return std::make_unique<SegmentReduction>(row); }
Definition defineSegmentMean(const OpRow& row) { return std::make_unique<SegmentMean>(row); }

}  // namespace sd::ops
