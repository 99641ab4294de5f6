#include "ops/formulas/Region.h"

#include "ops/formulas/Formula.h"

namespace sd::ops {
namespace {

/// A region may have no inputs, and a formula finds its builder through one. So it gets a first that is not read.
Formula formulaOf(const Region& region) {
  return [&region](ListView<Expression> inputs) { return region.emit(*inputs[0].builder, inputs.subspan(1)); };
}

}  // namespace

std::vector<NDArray> Region::run(ListView<NDArray> inputs, Device device) const {
  std::vector arrays{NDArray::scalar(true)};
  arrays.insert(arrays.end(), inputs.begin(), inputs.end());
  std::vector<NDArray> results;
  for (const std::optional<NDArray>& result : evaluateFormula(formulaOf(*this), arrays, device))
    results.push_back(result.value());
  return results;
}

std::vector<PartialShape> Region::infer(ListView<PartialShape> inputs) const {
  std::vector all{PartialShape(DataType::BOOL, {})};
  all.insert(all.end(), inputs.begin(), inputs.end());
  Shapes shapes;
  inferFormula(formulaOf(*this), all, shapes);
  std::vector<PartialShape> results;
  results.reserve(shapes.size());
  for (int i = 0; i < shapes.size(); ++i) results.push_back(shapes[i]);
  return results;
}

}  // namespace sd::ops
