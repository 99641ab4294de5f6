#include "formats/onnx/Branches.h"

#include "formats/import/Message.h"
#include "formats/onnx/NodeReader.h"
#include "formats/onnx/Onnx.h"
#include "graph/model/ModelRegion.h"

namespace sd::importers::onnx {
namespace {

std::vector<std::string_view> undefinedNames(const ForeignGraph& graph, ListView<std::string_view> arguments,
                                             ListView<std::string_view> outputs) {
  std::set<std::string_view> names(outputs.begin(), outputs.end());
  for (const ForeignNode& node : graph.nodes) names.insert(node.inputs.begin(), node.inputs.end());
  names.erase("");
  for (const std::string_view argument : arguments) names.erase(argument);
  for (const graph::Value& source : graph.sources) names.erase(source.name);
  for (const ForeignNode& node : graph.nodes) {
    for (const std::string_view output : node.outputs) names.erase(output);
  }
  return {names.begin(), names.end()};
}

}  // namespace

Branch readBranch(std::string_view message, TensorReader& tensors, int depth) {
  if (depth > graph::ModelRegion::kMostDepth)
    refuse("its graphs nest more than ", graph::ModelRegion::kMostDepth, " deep");
  const auto inner = std::make_shared<ForeignGraph>();
  std::vector<std::string_view> arguments;
  std::vector<std::string_view> outputs;
  forEachField(message, [&](const Field& field) {
    if (field.number == kNode) {
      StoredNode stored = readStoredNode(field.bytes(), tensors, depth);
      if (!stored.references.empty()) throw Lack{"a function's attribute inside a branch"};
      // The node that owns the branch will give it its own opset.
      inner->add(finished(std::move(stored), kLastOpset));
    }
    if (field.number == kInitializer) {
      const std::string name(TensorReader::nameOf(field.bytes()));
      inner->add(graph::Value::holding(name, graph::VariableType::Constant, tensors.read(field.bytes())));
    }
    if (field.number == kGraphInput) arguments.push_back(bytesIn(field.bytes(), kValueName));
    if (field.number == kGraphOutput) {
      const std::string name(outputs.emplace_back(bytesIn(field.bytes(), kValueName)));
      inner->outputs.push_back({name, graph::VariableType::Array, DataType::INHERIT});
    }
    if (field.number == kSparse) throw Lack{"sparse initializers"};
  });
  return {inner, undefinedNames(*inner, arguments, outputs), arguments};
}

void captureOuterValues(ForeignNode& node) {
  std::set<std::string_view> names;
  for (const auto& [key, value] : node.attributes) {
    if (const auto* branch = std::get_if<Branch>(&value))
      names.insert(branch->captures.begin(), branch->captures.end());
  }
  node.inputs.insert(node.inputs.end(), names.begin(), names.end());
  for (auto& [key, value] : node.attributes) {
    if (auto* branch = std::get_if<Branch>(&value)) branch->captures.assign(names.begin(), names.end());
  }
}

}  // namespace sd::importers::onnx
