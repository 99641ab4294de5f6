#include "sd/DeclarableOp.h"

#include <algorithm>

#include "libnd4j/Refuse.h"
#include "ops/BuiltIns.h"
#include "ops/Eager.h"
#include "ops/nd4j/UserDefinition.h"

namespace sd {

NDArray* ResultSet::at(int index) {
  if (index < 0 || index >= size()) refuse("there is no result ", index, " among ", size());
  return arrays_[index].has_value() ? &*arrays_[index] : nullptr;
}

namespace ops {
namespace {

std::shared_ptr<const OpDefinition> builtInNamed(std::string_view name) {
  const auto all = builtIns();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const BuiltInEntry& entry) { return entry.definition->name() == name; });
  if (found == all.end()) refuse("unknown op '", name, "'");
  return {std::shared_ptr<void>(), found->definition};
}

}  // namespace

DeclarableOp::DeclarableOp(OpDescriptor descriptor)
    : definition_(std::make_shared<UserDefinition>(*this)), descriptor_(std::move(descriptor)) {}

DeclarableOp::DeclarableOp(BuiltInName builtIn)
    : definition_(builtInNamed(builtIn.name)), descriptor_(definition_->descriptor()) {}

ResultSet DeclarableOp::evaluateWith(ListView<const NDArray*> inputs, const Arguments& arguments) const {
  Results results;
  ops::evaluate({*definition_, inputs, arguments, 0, descriptor_}, false, results);
  std::vector<std::optional<NDArray>> arrays;
  arrays.reserve(results.size());
  for (int i = 0; i < results.size(); ++i) arrays.push_back(std::move(results[i]));
  return ResultSet(std::move(arrays));
}

void DeclarableOp::executeWith(ListView<const NDArray*> inputs, ListView<NDArray*> outputs,
                               const Arguments& arguments) const {
  ops::execute({*definition_, inputs, arguments, 0, descriptor_}, outputs);
}

ShapeList DeclarableOp::outputShapes(ListView<const NDArray*> inputs, const Arguments& arguments) const {
  Shapes shapes;
  ops::outputShapes({*definition_, inputs, arguments, 0, descriptor_}, shapes);
  ShapeList dense;
  for (int i = 0; i < shapes.size(); ++i) dense.push_back(shapes[i].dense());
  return dense;
}

ShapeList DeclarableOp::calculateOutputShape(const ShapeList* /*inputShape*/, graph::Context& /*block*/) const {
  refuse("the op has no shape function");
}

Nd4jStatus DeclarableOp::validateAndExecute(graph::Context& /*block*/) const { refuse("the op has no body"); }

BroadcastableOp::BroadcastableOp(std::string_view name, int tArguments, int iArguments, ResultType resultType)
    : DeclarableOp(OpDescriptor(name, 2, 1, false, tArguments, iArguments)) {
  getOpDescriptor()->setResultType(resultType);
}

ShapeList BroadcastableOp::calculateOutputShape(const ShapeList* inputShape, graph::Context& /*block*/) const {
  return ShapeList::of(broadcastResult(inputShape->shape(0), inputShape->shape(1), getOpDescriptor()->resultType()));
}

}  // namespace ops
}  // namespace sd
