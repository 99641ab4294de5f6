// The distinct elements or slices of an array. They are the runs of equal elements, once it is sorted.

#include "libnd4j/Types.h"
#include "loops/kernels/OrderKeys.h"
#include "loops/kernels/RowRanks.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// Whether each element of a sorted vector starts a run.
class RunStarts final : public BuiltInDefinition {
 public:
  explicit RunStarts(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {}

  Flow flow() const override { return Flow::Stopped; }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(PartialShape(DataType::BOOL, extentsOfRank(call.inputs[0], 1, "of a vector")));
  }

  void lower(const BoundCall& call) const override {
    static const std::array kFunctors{functorNamed("NotEqualTo"), functorNamed("SortsBefore")};
    const Tensor sorted = call.inputApart(0);
    if (sorted.isEmpty()) return;
    const Long pairs = sorted.length() - 1;
    call.lowering.fill(call.output().sliced(0, 0, 1), 1);
    if (pairs == 0) return;
    lowerElementwise(call.lowering,
                     kFunctors[call.as<schema::Unique>().mergesNans && isFloat(sorted.dataType()) ? 1 : 0],
                     {sorted.sliced(0, 0, pairs), sorted.sliced(0, 1, pairs)}, call.output().sliced(0, 1, pairs));
  }
};

Expression sortedElements(const Expression& x) { return (x.shape().rank() == 1 ? x : x.reshape({-1})).sort(); }

Expression lengthsOfRuns(const Expression& firstPlaces, const Expression& sorted) {
  return between(firstPlaces.concat(0, {sorted.shapeOf()}), 1) - firstPlaces;
}

Expressions uniqueValues(ListView<Expression> inputs, const Parameters& /*parameters*/) {
  const Expression sorted = sortedElements(inputs[0]);
  return {sorted.gather(placesOf(call(BuiltIn::run_starts, {sorted})))};
}

Expressions uniqueCounts(ListView<Expression> inputs, const Parameters& /*parameters*/) {
  const Expression sorted = sortedElements(inputs[0]);
  const Expression places = placesOf(call(BuiltIn::run_starts, {sorted}));
  return {sorted.gather(places), lengthsOfRuns(places, sorted)};
}

Expressions uniqueAll(ListView<Expression> inputs, const Parameters& parameters) {
  const auto& p = parameters.as<schema::Unique>();
  if (p.axes.size() > 1) refuse("it takes one axis, not ", p.axes.size());
  const Expression& x = inputs[0];
  const Expression keys = p.axes.empty() ? x.reshape({-1}) : call(BuiltIn::slice_ranks, {x}, schema::Axis{p.axes[0]});
  const Expression order = keys.argsort();
  const Expression starts = call(BuiltIn::run_starts, {keys.gather(order)}, p);
  const Expression places = placesOf(starts);
  Expression firsts = order.gather(places);
  Expression numbers = order.scatter(order, starts.cumsum(0) - 1);
  Expression counts = lengthsOfRuns(places, order);
  if (!p.sorted) {
    const Expression byFirst = firsts.argsort();
    firsts = firsts.gather(byFirst);
    numbers = byFirst.argsort().gather(numbers);
    counts = counts.gather(byFirst);
  }
  if (p.axes.empty()) return {keys.gather(firsts), firsts, reshapedLike(numbers, x), counts};
  return {x.gather(firsts, p.axes[0]), firsts, numbers, counts};
}

/// For each slice along the axis, an integer that compares as the slice's elements do, one after another.
class SliceRanks final : public BuiltInDefinition {
 public:
  explicit SliceRanks(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {}

  Flow flow() const override { return Flow::Stopped; }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    if (x.length() > Long{1} << 31) refuse("it compares the slices of at most 2^31 elements in all");
    outputs.emplace(PartialShape(DataType::INT64, {x.ranked ? x.extents[axisIn(x, call.parameters)] : kUnknown}));
  }

  /// The formula sorts all the elements, which on a CPU pays only for short slices.
  void lower(const BoundCall& call) const override {
    constexpr Long kLongestForFormula = 4;
    const Tensor& x = call.input(0);
    const Long count = call.output().length();
    if (!call.lowering.device.isHost() || x.length() <= count * kLongestForFormula)
      return BuiltInDefinition::lower(call);
    call.lowering.run(RowRanks{orderingType(x.dataType()), count, x.length() / count},
                      {x.movedAxis(axisIn(call.inputs[0], call.parameters), 0)}, {call.output()});
  }

  /// Each step ranks the pairs of neighbouring columns, and so halves their number.
  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto ranksIn = [](const Expression& all) { return sortedElements(all).searchsorted(all); };
    const PartialShape x = inputs[0].shape();
    const int axis = axisIn(x, parameters);
    const Long count = x.extents[axis];
    if (x.length() == 0) return {integerBeside(inputs[0], 0).broadcastTo({count})};
    AxisValues order({axis});
    for (int other = 0; other < x.rank(); ++other) {
      if (other != axis) order.push_back(other);
    }
    Expression ranks =
        ranksIn(call(BuiltIn::permute, inputs, schema::Axes{ListView<Long>(order)}).reshape({count, -1}));
    for (Long width = x.length() / count; width > 1; width = (width + 1) / 2) {
      if (width % 2 != 0) ranks = ranks.concat(1, {ranks.block({0, 0}, {count, 1})});
      const std::vector<Expression> pairs = ranks.reshape({count, -1, 2}).unstack(2);
      ranks = ranksIn(pairs[0] * integerBeside(ranks, x.length()) + pairs[1]);
    }
    return {ranks.reshape({count})};
  }

 private:
  static int axisIn(const PartialShape& x, const Parameters& parameters) {
    return normalizeAxis(parameters.as<schema::Axis>().axis, x.rank());
  }
};

}  // namespace

Definition defineUniqueValues(const OpRow& row) { return compositeOf(row, {.inputs = 1}, uniqueValues); }
Definition defineUniqueCounts(const OpRow& row) { return compositeOf(row, {.inputs = 1, .outputs = 2}, uniqueCounts); }
Definition defineUniqueAll(const OpRow& row) { return compositeOf(row, {.inputs = 1, .outputs = 4}, uniqueAll); }
Definition defineRunStarts(const OpRow& row) { return std::make_unique<RunStarts>(row); }
Definition defineSliceRanks(const OpRow& row) { return std::make_unique<SliceRanks>(row); }

}  // namespace sd::ops
