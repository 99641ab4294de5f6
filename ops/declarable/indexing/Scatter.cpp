// The scatters along an axis. Each takes x, indices and updates, and joins the updates with the places from which a
// gather would take them.

#include "libnd4j/Types.h"
#include "ops/declarable/indexing/Places.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// The gradients of one scatter, for x and for updates that have the gathered shape.
class ScatterSlopes {
 public:
  ScatterSlopes(const Backward& backward, bool perElement)
      : p_(backward.parameters.as<schema::Scatter>()),
        perElement_(perElement),
        g_(backward.g()),
        x_(backward.inputs[0].as(g_.dataType())),
        indices_(backward.inputs[1]),
        updates_(backward.inputs[2].as(g_.dataType())) {}

  Expression ofArray() const {
    using enum Combination;
    const Combination how = combinationOf(p_.combination);
    if (how == Add) return g_;
    if (how == Assign) return scattered(Assign, g_, numberLike(0, g_));
    if (how == Multiply) return scattered(Multiply, g_, updates_);
    return sharedAmongExtremes().first;
  }

  Expression ofUpdates() const {
    using enum Combination;
    const Combination how = combinationOf(p_.combination);
    if (how == Add) return gathered(g_);
    if (how == Assign) return ofAssigned();
    if (how == Multiply) return ofFactors();
    return sharedAmongExtremes().second;
  }

 private:
  Expression gathered(const Expression& table) const {
    return perElement_ ? table.gatherElements(indices_, p_.axis) : table.gather(indices_, p_.axis);
  }

  Expression scattered(Combination how, const Expression& table, const Expression& list) const {
    return call(perElement_ ? BuiltIn::scatter_elements : BuiltIn::scatter_slices, {table, indices_, list},
                schema::Scatter{static_cast<Long>(how), p_.axis});
  }

  /// An update that a later one replaced has no say.
  Expression ofAssigned() const {
    const Expression all = gathered(g_);
    const Expression numbers = reshapedLike(countingTo(all.elementCount()), all);
    const Expression latest = scattered(Combination::Assign, g_.shapeOf().fill(integerBeside(g_, 0)), numbers);
    return select(gathered(latest) == numbers, all, 0);
  }

  /// The product of a place's other factors. The zeros among them are kept apart, since nothing divides by those.
  Expression ofFactors() const {
    const auto sumOfOthers = [&](const Expression& terms) {
      return gathered(scattered(Combination::Add, g_.filledWith(0), terms)) - terms;
    };
    const Expression isZero = updates_ == 0;
    const Expression nonzero = select(isZero, 1, updates_);
    const Expression otherZeros = sumOfOthers(isZero.as(g_.dataType()));
    const Expression theirProduct =
        select(otherZeros == 1, sumOfOthers(select(isZero, updates_, 0)), (otherZeros == 0).as(g_.dataType()));
    return gathered(scattered(Combination::Multiply, g_ * x_, nonzero)) / nonzero * theirProduct;
  }

  /// All that equal their place's result share its gradient evenly.
  std::pair<Expression, Expression> sharedAmongExtremes() const {
    const Expression z = scattered(combinationOf(p_.combination), x_, updates_);
    const Expression ownTies = x_ == z || x_.isNaN();
    const Expression ties = updates_ == gathered(z) || updates_.isNaN();
    const Expression share = g_ / scattered(Combination::Add, ownTies.as(g_.dataType()), ties.as(g_.dataType()));
    return {select(ownTies, share, 0), select(ties, gathered(share), 0)};
  }

  const schema::Scatter& p_;
  bool perElement_;
  Expression g_;
  Expression x_;
  Expression indices_;
  Expression updates_;
};

class Scatter final : public BuiltInDefinition {
 public:
  Scatter(const OpRow& row, bool perElement)
      : BuiltInDefinition(row, {.inputs = 3, .inplace = true}), perElement_(perElement) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 1 ? Role::Condition : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    combinationOf(call.as<schema::Scatter>().combination);
    requireUpdates(call.inputs[2], placesIn(call).shape());
    outputs.emplace(call.inputs[0].as(promote(call.inputs[0].type, call.inputs[2].type)));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Scatter>();
    lowerScatter(call.lowering, placesIn(call).job(call.output(), call.input(1), call.input(2), p.refusesNegative),
                 combinationOf(p.combination), call.input(0), call.output());
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const ScatterSlopes slopes(backward, perElement_);
    const Expression& updates = backward.inputs[2];
    if (backward.wanted[0]) backward.gradients[0] = slopes.ofArray();
    if (backward.wanted[2])
      backward.gradients[2] = updates.shape().rank() > 0 ? slopes.ofUpdates() : sumTo(slopes.ofUpdates(), updates);
  }

 private:
  Places placesIn(const Call& call) const {
    return {call.inputs[0], call.inputs[1], call.as<schema::Scatter>().axis, perElement_};
  }

  bool perElement_;
};

}  // namespace

Definition defineScatter(const OpRow& row) { return std::make_unique<Scatter>(row, false); }
Definition defineScatterElements(const OpRow& row) { return std::make_unique<Scatter>(row, true); }

}  // namespace sd::ops
