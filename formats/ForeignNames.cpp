// The registry's look-ups by a name in TensorFlow or ONNX.
#include "formats/onnx/Onnx.h"
#include "formats/tensorflow/TensorFlow.h"
#include "ops/Registry.h"
#include "ops/nd4j/Dialect.h"
#include "sd/OpRegistrator.h"

namespace sd::ops {
namespace {

/// Where one framework's names are kept.
struct ForeignNames {
  const std::vector<std::string>& (OpDescriptor::*ofUsersOp)() const;
  std::string_view nd4j::Namesake::*ofNamesake;
  importers::Rules rules;
};

/// A user's op comes first, then what libnd4j gives, and then the op that a model's node of that name becomes.
const DeclarableOp* findOp(const OpRegistrator& registry, std::string_view name, const ForeignNames& names) {
  for (const std::string& own : registry.names()) {
    const DeclarableOp* op = registry.getOperation(own);
    if (std::ranges::count((op->getOpDescriptor()->*names.ofUsersOp)(), name) > 0) return op;
  }
  const auto namesake = std::ranges::find(nd4j::namesakes(), name, names.ofNamesake);
  const auto rule = std::ranges::find(names.rules, name, &importers::Rule::name);
  std::string_view own;
  if (rule != names.rules.end() && rule->op.isCounterpart) own = builtIn(rule->op.id).name();
  if (namesake != nd4j::namesakes().end() && !name.empty()) own = namesake->op;
  const DeclarableOp* op = registry.getOperation(own);
  // A user's op that has taken a built-in's name has not taken its foreign names.
  return op != nullptr && definitionOf(*op).isBuiltIn() ? op : nullptr;
}

}  // namespace

const DeclarableOp* OpRegistrator::getOperationByTensorFlowName(std::string_view name) const {
  return findOp(*this, name,
                {&OpDescriptor::tensorFlowNames, &nd4j::Namesake::tensorFlow, importers::tensorflow::rules()});
}

const DeclarableOp* OpRegistrator::getOperationByOnnxName(std::string_view name) const {
  return findOp(*this, name, {&OpDescriptor::onnxNames, &nd4j::Namesake::onnx, importers::onnx::rules()});
}

}  // namespace sd::ops
