// cross_entropy(logits, targets), over the last axis. Integer targets are classes, and float ones probabilities.
#include <cmath>

#include "libnd4j/Types.h"
#include "loops/kernels/RangeCheck.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class CrossEntropy final : public BuiltInDefinition {
 public:
  explicit CrossEntropy(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& logits = call.inputs[0];
    const PartialShape& targets = call.inputs[1];
    const DataType type = floatType(logits.type);
    if (targets.type == DataType::BOOL) refuse("the targets must be classes, as integers, or probabilities, as floats");
    if (logits.ranked && logits.rank() == 0) refuse("the logits need an axis of classes");
    if (!logits.ranked) return static_cast<void>(outputs.emplace(PartialShape::unranked(type)));
    const ListView<Long> rows = ListView<Long>(logits.extents).first(logits.rank() - 1);
    const ListView<Long> wanted = isFloat(targets.type) ? ListView<Long>(logits.extents) : rows;
    if (targets.ranked && !std::ranges::equal(wanted, ListView<Long>(targets.extents), mayBeEqual)) {
      refuse("the targets must be classes, as integers of shape ", rows, ", or probabilities, as floats of shape ",
             ListView<Long>(logits.extents));
    }
    outputs.emplace(PartialShape(type, rows));
  }

  void lower(const BoundCall& call) const override {
    const bool areClasses = !isFloat(call.inputs[1].type);
    const Long classes = call.input(0).extent(-1);
    const RangeCheck bounds{0, areClasses ? static_cast<double>(classes - 1) : HUGE_VAL};
    requireWithin(call.lowering, call.input(1), bounds, [areClasses, classes](const NDArray& outlier) {
      if (!areClasses) refuse("a target is a probability, and cannot be ", outlier.e<double>(0));
      refuse("there is no class ", outlier.e<double>(0), ": the ", classes, " classes are numbered from 0");
    });
    BuiltInDefinition::lower(call);
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    const Expression logShares = logSharesOf(inputs[0]);
    const Expression& targets = inputs[1];
    if (isFloat(targets.dataType())) return {0 - weighted(targets.as(logShares.dataType()), logShares).sum({-1})};
    return {0 - logShares.gatherElements(targets.expandDims(-1), -1).squeeze({-1})};
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const Expression& logits = backward.inputs[0];
    const Expression& targets = backward.inputs[1];
    const Expression logShares = logSharesOf(logits);
    const DataType type = logShares.dataType();
    const Expression g = backward.g().as(type).expandDims(-1);
    const Expression wanted = isFloat(targets.dataType()) ? targets.as(type)
                                                          : call(BuiltIn::onehot, {targets, extentOf(logits, -1)},
                                                                 schema::OneHot{.resultType = type});
    const Expression total = isFloat(targets.dataType()) ? wanted.sum({-1}, true) : numberLike(1, wanted);
    // Beside a share near 1, its distance from 1 keeps the digits.
    const Expression slopes =
        select(logShares > -M_LN2, total * logShares.expm1() + (total - wanted), total * logShares.exp() - wanted);
    const Expression spread = logShares.filledWith(g);
    if (backward.wanted[0]) backward.gradients[0] = weighted(spread, slopes).as(logits.dataType());
    if (backward.wanted[1]) backward.gradients[1] = weighted(spread, -logShares).as(targets.dataType());
  }

 private:
  static Expression logSharesOf(const Expression& logits) {
    return logits.as(computeType(floatType(logits.dataType()))).logSoftmax();
  }
};

}  // namespace

Definition defineCrossEntropy(const OpRow& row) { return std::make_unique<CrossEntropy>(row); }

}  // namespace sd::ops
