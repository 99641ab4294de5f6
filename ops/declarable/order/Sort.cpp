// sort(x), argsort(x) and searchsorted(x, values).

#include "loops/kernels/SearchSorted.h"
#include "loops/kernels/TopK.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class SortOp final : public BuiltInDefinition {
 public:
  SortOp(const OpRow& row, bool givesIndices) : BuiltInDefinition(row, {.inputs = 1}), givesIndices_(givesIndices) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    if (x.ranked) normalizeAxis(call.as<schema::Sort>().axis, x.rank());
    outputs.emplace(x.as(givesIndices_ ? DataType::INT64 : x.type));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Sort>();
    if (call.output().isEmpty()) return;
    const int axis = normalizeAxis(p.axis, call.input(0).rank());
    const Tensor x = call.input(0).movedAxis(axis, -1);
    const Long length = x.extent(-1);
    if (givesIndices_) requireIndexType(call.output().dataType(), length);
    const TopK rows{orderingType(x.dataType()), x.length() / length, length, length, p.descending, true};
    call.lowering.run(Sort{rows, givesIndices_}, {x}, {call.output().movedAxis(axis, -1)});
  }

  Flow flow() const override { return givesIndices_ ? Flow::Stopped : Flow::Gradient; }

  void gradient(Backward& backward) const override {
    const Expression& x = backward.inputs[0];
    backward.gradients[0] =
        call(BuiltIn::gather_elements_bp, {x, backward.g(), call(BuiltIn::argsort, {x}, backward.parameters)},
             schema::Gather{.axis = backward.parameters.as<schema::Sort>().axis});
  }

 private:
  bool givesIndices_;
};

/// A vector x takes values of any shape. Otherwise each row of x has its own row of values.
class SearchSortedOp final : public BuiltInDefinition {
 public:
  explicit SearchSortedOp(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const PartialShape& values = call.inputs[1];
    if (x.ranked && x.rank() == 0) refuse("the sorted array must have rank 1 or more");
    if (x.rank() > 1 && values.ranked &&
        (values.rank() != x.rank() ||
         !std::equal(x.extents.begin(), x.extents.end() - 1, values.extents.begin(), mayBeEqual)))
      refuse("the values must have a row for each sorted row");
    outputs.emplace(values.as(DataType::INT64));
  }

  void lower(const BoundCall& call) const override {
    const Tensor& x = call.input(0);
    const Tensor& z = call.output();
    if (x.isEmpty()) return call.lowering.fill(z, 0);
    const Long length = x.extent(-1);
    requireIndexType(z.dataType(), length + 1);
    const DataType valueType = call.input(1).dataType();
    // A narrower float would round the integers.
    const DataType type =
        isFloat(x.dataType()) == isFloat(valueType) ? promote(x.dataType(), valueType) : DataType::DOUBLE;
    const Long rows = x.length() / length;
    call.lowering.run(
        SearchSorted{orderingType(type), rows, length, z.length() / rows, call.as<schema::SearchSorted>().right},
        call.tensors, {z});
  }

  Flow flow() const override { return Flow::Stopped; }
};

}  // namespace

Definition defineSort(const OpRow& row) { return std::make_unique<SortOp>(row, false); }
Definition defineArgSort(const OpRow& row) { return std::make_unique<SortOp>(row, true); }
Definition defineSearchSorted(const OpRow& row) { return std::make_unique<SearchSortedOp>(row); }

}  // namespace sd::ops
