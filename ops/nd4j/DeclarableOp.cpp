#include "sd/DeclarableOp.h"

#include "ops/Eager.h"
#include "ops/Registry.h"
#include "ops/nd4j/Dialect.h"
#include "ops/nd4j/UserDefinition.h"
#include "sd/Kernels.h"

namespace sd {

NDArray* ResultSet::at(int index) {
  if (index < 0 || index >= size()) refuse("there is no result ", index, " among ", size());
  return arrays_[index].has_value() ? &*arrays_[index] : nullptr;
}

namespace ops {
namespace {

const nd4j::Rule* ruleNamed(std::string_view name) {
  const auto found =
      std::ranges::find_if(nd4j::rules(), [&](const nd4j::Rule& rule) { return rule.op->name() == name; });
  if (found == nd4j::rules().end()) refuse("unknown op '", name, "'");
  return &*found;
}

/// A wrong number of inputs is the better reason, if there is one.
[[noreturn, gnu::cold, gnu::noinline]] void refuseArguments(const DeclarableOp& op, ListView<const NDArray*> inputs,
                                                            ListView<NDArray*> outputs, const Error& error) {
  std::vector<PartialShape> shapes;
  for (const NDArray* input : inputs) {
    if (input != nullptr) shapes.emplace_back(*input);
  }
  const std::string call = describeCall(definitionOf(op), shapes, outputs);
  within([&] { DescriptorChecks::checkInputs(*op.getOpDescriptor(), shapes); }, call);
  refuseWith(error.status(), call, ": ", error.what());
}

}  // namespace

Parameters parametersOf(const DeclarableOp& op, const Arguments& arguments, ListView<const NDArray*> inputs,
                        ListView<NDArray*> outputs) try {
  return nd4j::decode(ruleOf(op), *op.getOpDescriptor(), arguments, static_cast<int>(inputs.size()));
} catch (const Error& error) {
  refuseArguments(op, inputs, outputs, error);
}

DeclarableOp::DeclarableOp(OpDescriptor descriptor)
    : definition_(std::make_shared<UserDefinition>(*this)), descriptor_(std::move(descriptor)) {}

DeclarableOp::DeclarableOp(BuiltInName builtIn)
    : rule_(ruleNamed(builtIn.name)), definition_(std::shared_ptr<void>(), rule_->op), descriptor_(rule_->descriptor) {}

ResultSet DeclarableOp::evaluateWith(ListView<const NDArray*> inputs, const Arguments& arguments) const {
  Results results;
  ops::evaluate({*definition_, inputs, parametersOf(*this, arguments, inputs), 0, descriptor_}, false, results);
  std::vector<std::optional<NDArray>> arrays;
  arrays.reserve(results.size());
  for (int i = 0; i < results.size(); ++i) arrays.push_back(std::move(results[i]));
  return ResultSet(std::move(arrays));
}

void DeclarableOp::executeWith(ListView<const NDArray*> inputs, ListView<NDArray*> outputs,
                               const Arguments& arguments) const {
  ops::execute({*definition_, inputs, parametersOf(*this, arguments, inputs, outputs), 0, descriptor_}, outputs);
}

ShapeList DeclarableOp::outputShapes(ListView<const NDArray*> inputs, const Arguments& arguments) const {
  Shapes shapes;
  ops::outputShapes({*definition_, inputs, parametersOf(*this, arguments, inputs), 0, descriptor_}, shapes);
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
