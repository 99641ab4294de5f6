#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class RowComposite final : public CompositeDefinition {
 public:
  RowComposite(const OpRow& row, const Signature& counts, CompositeFormula own)
      : CompositeDefinition(row, counts), formula_(own), countsElements_(row.countsElements) {}

  bool countsElements() const override { return countsElements_; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    return formula_(inputs, parameters);
  }

 private:
  CompositeFormula formula_;
  bool countsElements_;
};

}  // namespace

Definition compositeOf(const OpRow& row, const Signature& counts, CompositeFormula formula) {
  return std::make_unique<RowComposite>(row, counts, formula);
}

Definition defineComposite(const OpRow& row) { return compositeOf(row, {.inputs = row.inputs}, row.formula); }

void requireIndexType(DataType type, Long length) {
  if (!isInteger(type) || typeOfNumber(NDArray::scalar(length - 1), type, false) != type)
    refuse(type, " cannot hold each position in a slice of ", length, " elements");
}

void ViewDefinition::lower(const BoundCall& call) const {
  requireDistinctElements(call.outputs);
  const int input = viewedInput(call);
  const Tensor base = call.outputs.size() > 1 ? call.inputApart(input) : call.input(input);
  const std::vector<View> all = views(call, base.shape);
  for (size_t i = 0; i < all.size(); ++i) {
    // A single element may be on the host, from where only a scalar reaches a GPU.
    const bool single = base.length() == 1 && all[i].shape.length() > 0;
    call.lowering.copy(single ? base.reshaped({}) : base.view(all[i]), *call.outputs[i]);
  }
}

}  // namespace sd::ops
