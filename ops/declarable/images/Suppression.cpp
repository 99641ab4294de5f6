// Non-max suppression.

#include "loops/kernels/Suppression.h"

#include "libnd4j/Types.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// The op takes a Suppression kernel's inputs.
class KeptBoxes final : public BuiltInDefinition {
 public:
  explicit KeptBoxes(const OpRow& row) : BuiltInDefinition(row, {.inputs = 4}) {}

  Flow flow() const override { return Flow::Stopped; }

  void infer(const Call& call, Shapes& outputs) const override {
    const AxisValues lists = extentsOfRank(call.inputs[1], 2, "[lists, boxes]");
    requireShape(call.inputs[0], PartialShape(DataType::FLOAT32, {lists[0], lists[1], 4}), "the boxes");
    for (const PartialShape& number : call.inputs.last(2))
      requireShape(number, PartialShape(number.type, {}), "a limit");
    outputs.emplace(PartialShape(DataType::BOOL, lists));
  }

  void lower(const BoundCall& call) const override {
    const Tensor& kept = call.output();
    call.lowering.run(Suppression{computeType(floatType(call.inputs[0].type)), kept.extent(0), kept.extent(1)},
                      call.tensors, {kept});
  }
};

/// With boxes [n, 4] and scores [n], the result is a vector of indices. With boxes [images, n, 4] and scores
/// [images, classes, n], it has a row [image, class, index] for each box that is kept.
class SelectBoxes final : public CompositeDefinition {
 public:
  explicit SelectBoxes(const OpRow& row) : CompositeDefinition(row, {.inputs = 2, .optionalInputs = 3}) {}

  Flow flow() const override { return Flow::Stopped; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Suppression>();
    const Expression& scores = inputs[1];
    const bool hasClasses = scores.shape().ranked ? scores.shape().rank() > 1 : inputs[0].shape().rank() == 3;
    const AxisValues known = extentsOfRank(scores.shape(), hasClasses ? 3 : 1, "for the scores");
    extentsOfRank(inputs[0].shape(), hasClasses ? 3 : 2, "for the boxes");
    const AxisValues expected = hasClasses ? AxisValues({known[0], known[2], 4}) : AxisValues({known[0], 4});
    requireShape(inputs[0].shape(), PartialShape(DataType::FLOAT32, expected), "for these scores, the array of boxes");
    const auto limit = [&](size_t input, const NDArray& otherwise) {
      return input < inputs.size() ? inputs[input].reshape({}) : scores.builder->constant(otherwise);
    };

    // A score that is NaN would come first.
    const Expression count = extentsBetween(scores, -1);
    const Expression floats =
        reshapedTo(scores.as(computeType(floatType(scores.dataType()))), {lengthBetween(scores, 0, -1), count});
    const std::vector<Expression> best =
        callForAll(builtIn(BuiltIn::top_k), {select(floats.isNaN(), -HUGE_VAL, floats), count});
    const Expression order = best[1].as(DataType::INT64);
    const Expression classes = hasClasses ? extentOf(scores, 1) : integerBeside(scores, 1);
    const Expression images = call(BuiltIn::range, {extentOf(floats, 0)}) / classes;
    const Expression boxes = reshapedTo(inputs[0], {lengthBetween(inputs[0], 0, -1), integersBeside(scores, {4})})
                                 .gather(order + images.expandDims(-1) * count);
    const Expression kept =
        call(BuiltIn::kept_boxes, {boxes, best[0] > limit(4, NDArray::scalar(p.leastScore)),
                                   limit(2, NDArray::scalar(p.most)), limit(3, NDArray::scalar(p.overlap))});
    const Expression places = placesOf(kept.reshape({-1}));
    const Expression indices = order.reshape({-1}).gather(places);
    if (!hasClasses) return {indices};
    const Expression lists = places / count;
    return {(lists / classes).stack(1, {lists.floorMod(classes), indices})};
  }
};

}  // namespace

Definition defineKeptBoxes(const OpRow& row) { return std::make_unique<KeptBoxes>(row); }
Definition defineSuppression(const OpRow& row) { return std::make_unique<SelectBoxes>(row); }

}  // namespace sd::ops
