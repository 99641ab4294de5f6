#include "formats/onnx/Functions.h"

#include <algorithm>
#include <unordered_map>

#include "formats/import/Message.h"

namespace sd::importers::onnx {
namespace {

// The fields' numbers in onnx.proto.
constexpr uint32_t kFunctions = 25;
enum FunctionField : uint32_t {
  kFunctionName = 1,
  kFunctionInput = 4,
  kFunctionOutput = 5,
  kFunctionNode = 7,
  kFunctionOpset = 9,
  kFunctionDomain = 10,
  kFunctionDefault = 11,
  kFunctionOverload = 13
};

void requireFewNodes(Long count) {
  if (count > Inliner::kMostNodes) refuse("its functions come to more than ", Inliner::kMostNodes, " nodes");
}

void requireShallow(int depth) {
  if (depth > Inliner::kMostDepth) refuse("its functions nest more than ", Inliner::kMostDepth, " deep");
}

/// Roughly the memory that a name takes in a list or a map.
Long costOf(std::string_view name) { return 64 + std::ssize(name); }

/// So the nodes inside branches count against kMostNodes too.
constexpr Long kCostOfInnerNode = Inliner::kMostBytes / Inliner::kMostNodes;

Long costOf(const ForeignNode& node);

/// Copies share a tensor, but a save writes each of them.
Long costOf(std::string_view key, const Attribute& value) {
  Long bytes = costOf(key);
  if (const auto* text = std::get_if<std::string_view>(&value)) bytes += std::ssize(*text);
  if (const auto* list = std::get_if<std::vector<Long>>(&value)) bytes += std::ssize(*list) * Long{sizeof(Long)};
  if (const auto* texts = std::get_if<std::vector<std::string_view>>(&value)) {
    for (const std::string_view text : *texts) bytes += costOf(text);
  }
  if (const auto* tensor = std::get_if<std::shared_ptr<const NDArray>>(&value)) bytes += bytesOf((*tensor)->shape());
  if (const auto* branch = std::get_if<Branch>(&value)) {
    for (const ForeignNode& node : branch->graph->nodes) bytes += kCostOfInnerNode + costOf(node);
  }
  return bytes;
}

Long costOf(const ForeignNode& node) {
  Long bytes = std::ssize(node.op);
  for (const auto* names : {&node.inputs, &node.outputs}) {
    for (const std::string_view name : *names) bytes += costOf(name);
  }
  for (const auto& [key, value] : node.attributes) bytes += costOf(key, value);
  return bytes;
}

}  // namespace

Inliner::Inliner(std::string_view model, Long opset, TensorReader& tensors, ForeignGraph& graph)
    : opset_(opset), tensors_(tensors), graph_(graph), bytesLeft_(kMostBytes + std::ssize(model)) {
  forEachField(model, kFunctions, [&](const Field& field) {
    const std::string_view message = field.bytes();
    const std::string name = qualifiedName(bytesIn(message, kFunctionDomain), bytesIn(message, kFunctionName));
    if (!functions_.emplace(std::pair(name, bytesIn(message, kFunctionOverload)), Function{message}).second)
      refuse("it defines the function ", name, " twice");
  });
}

void Inliner::addAll(std::vector<StoredNode> nodes) {
  Long inlined = 0;
  for (const StoredNode& stored : nodes) {
    if (const Function* callee = measuredCalleeOf(stored, 0)) requireFewNodes(inlined += callee->nodeCount);
  }
  if (inlined > 0) {
    for (const auto* values : {&graph_.sources, &graph_.outputs}) {
      for (const graph::Value& value : *values) takenNames_.insert(value.name);
    }
    for (const StoredNode& stored : nodes) {
      takenNames_.insert(stored.node.inputs.begin(), stored.node.inputs.end());
      takenNames_.insert(stored.node.outputs.begin(), stored.node.outputs.end());
    }
  }
  for (StoredNode& stored : nodes) add(std::move(stored), opset_);
}

Inliner::Function* Inliner::calleeOf(const StoredNode& stored) {
  const auto found = functions_.find({stored.node.op, stored.overload});
  return found == functions_.end() ? nullptr : &found->second;
}

const Inliner::Function* Inliner::measuredCalleeOf(const StoredNode& stored, int depth) {
  Function* function = calleeOf(stored);
  if (function == nullptr) return nullptr;
  if (function->state == Function::State::Reading) refuse("the function ", stored.node.op, " is recursive");
  requireShallow(depth + function->depth);
  if (function->state == Function::State::Read) return function;
  function->state = Function::State::Reading;
  within([&] { readBody(*function); }, "the function ", stored.node.op);
  for (const StoredNode& inner : function->nodes) {
    const Function* callee = measuredCalleeOf(inner, depth + 1);
    requireFewNodes(function->nodeCount += 1 + (callee == nullptr ? 0 : callee->nodeCount));
    if (callee != nullptr) function->depth = std::max(function->depth, callee->depth + 1);
  }
  function->state = Function::State::Read;
  return function;
}

void Inliner::readBody(Function& function) {
  function.opset = standardOpsetIn(function.message, kFunctionOpset).value_or(opset_);
  forEachField(function.message, [&](const Field& field) {
    if (field.number == kFunctionInput) function.inputs.push_back(field.bytes());
    if (field.number == kFunctionOutput) function.outputs.push_back(field.bytes());
    if (field.number == kFunctionNode) function.nodes.push_back(readStoredNode(field.bytes(), tensors_));
    if (field.number == kFunctionDefault) function.defaults.insert(readAttribute(field.bytes(), tensors_));
  });
}

void Inliner::add(StoredNode stored, Long opset) {
  const Function* callee = calleeOf(stored);
  if (callee == nullptr || !stored.references.empty()) return graph_.add(finished(std::move(stored), opset));
  expand(*callee, stored.node);
}

void Inliner::expand(const Function& function, const ForeignNode& call) {
  if (call.inputs.size() > function.inputs.size() || call.outputs.size() > function.outputs.size()) {
    refuse("node '", call.name, "' has ", call.inputs.size(), " inputs and ", call.outputs.size(),
           " outputs, but the function ", call.op, " has ", function.inputs.size(), " and ", function.outputs.size());
  }
  // From the function's names to the graph's. An input that the call leaves out is left out wherever it is read.
  std::unordered_map<std::string_view, std::string_view> names{{"", ""}};
  const auto bind = [&](std::string_view local, std::string_view outer) {
    charge(costOf(local));
    return names.emplace(local, outer).second;
  };
  for (size_t i = 0; i < function.inputs.size(); ++i)
    bind(function.inputs[i], i < call.inputs.size() ? call.inputs[i] : "");
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    if (call.outputs[i].empty() || bind(function.outputs[i], call.outputs[i])) continue;
    // This output is an input, or an earlier output again.
    ForeignNode copy{"Identity", call.outputs[i], {names[function.outputs[i]]}, {call.outputs[i]}};
    graph_.add(finished({std::move(copy), true, ""}, function.opset));
  }
  const auto rename = [&](std::string_view& name) {
    if (!names.contains(name)) bind(name, newName(call.name, name));
    name = names[name];
  };

  for (StoredNode inner : function.nodes) {
    ForeignNode& node = inner.node;
    const bool isNamedAfterOutput = !node.outputs.empty() && node.name == node.outputs[0];
    std::ranges::for_each(node.inputs, rename);
    std::ranges::for_each(node.outputs, rename);
    node.name = isNamedAfterOutput ? node.outputs[0] : newName(call.name, node.name);
    charge(costOf(node));
    for (const auto& [key, reference] : std::exchange(inner.references, {})) {
      const Attributes& source = call.attributes.contains(reference) ? call.attributes : function.defaults;
      const auto found = source.find(reference);
      charge(costOf(reference) + (found == source.end() ? 0 : costOf(key, found->second)));
      if (found != source.end()) node.attributes[key] = found->second;
    }
    add(std::move(inner), function.opset);
  }
}

std::string_view Inliner::newName(std::string_view call, std::string_view local) {
  charge(std::ssize(call) + std::ssize(local));
  const std::string wanted = std::string(call).append("/").append(local);
  std::string name = wanted;
  while (takenNames_.contains(name)) name = concatenate(wanted, '_', ++namesMade_);
  return *takenNames_.insert(graph_.texts.emplace_back(std::move(name))).first;
}

void Inliner::charge(Long bytes) {
  bytesLeft_ -= bytes;
  if (bytesLeft_ < 0) refuse("its functions come to over ", kMostBytes, " bytes more than its file holds");
}

}  // namespace sd::importers::onnx
