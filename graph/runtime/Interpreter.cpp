#include "graph/runtime/Interpreter.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <unordered_set>

#include "libnd4j/Overlap.h"
#include "ops/Eager.h"

namespace sd::graph {

void evaluateNode(const Model& model, const Node& node, ListView<const NDArray*> inputs, Device device,
                  const std::function<void(int, const NDArray&)>& take) {
  ops::Results outputs;
  ops::evaluate({*node.op, inputs, node.parameters, model.typedAsArrays(node)}, true, outputs, device);
  for (int i = 0; i < std::ssize(node.outputs); ++i) {
    if (node.outputs[i] == kNone) continue;
    if (i >= outputs.size()) refuse("the op gives ", outputs.size(), " outputs");
    take(node.outputs[i], model.values[node.outputs[i]].inDeclaredType(*outputs[i]));
  }
}

std::vector<NDArray> interpret(const Model& model, ListView<const Node*> nodes, ArraysByValue given,
                               ListView<int> results, Device device,
                               const std::function<void(const Node&, Long)>& timed) {
  ArraysByValue& live = given;
  std::unordered_map<int, int> usesLeft;
  for (const int result : results) ++usesLeft[result];
  for (const Node* node : nodes) {
    for (const int input : node->inputs) ++usesLeft[input];
  }
  const auto arrayOf = [&](int value) -> const NDArray& {
    const auto found = live.find(value);
    return found == live.end() ? *model.values[value].array : found->second;
  };

  std::unordered_set<int> ownMemory;
  for (const Node* node : nodes) {
    const auto start = std::chrono::steady_clock::now();
    std::deque<NDArray> arrays;
    std::vector<const NDArray*> inputs;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      const NDArray& input = arrayOf(node->inputs[i]);
      inputs.push_back(node->roleOf(i) == ops::Role::Parameter ? &input : &arrays.emplace_back(placed(input, device)));
    }
    model.naming(*node, [&] {
      evaluateNode(model, *node, inputs, device, [&](int output, const NDArray& array) {
        const auto isViewed = [&](const NDArray& input) { return hasElements(input) && mayOverlap(input, array); };
        if (std::none_of(arrays.begin(), arrays.end(), isViewed)) ownMemory.insert(output);
        live.emplace(output, array);
      });
    });
    for (const int input : node->inputs) {
      if (--usesLeft[input] == 0) live.erase(input);
    }
    if (timed) timed(*node, std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
  }

  std::vector<NDArray> outputs;
  for (const int result : results)
    outputs.push_back((ownMemory.erase(result) > 0 ? arrayOf(result) : arrayOf(result).dup()).to(device));
  return outputs;
}

}  // namespace sd::graph
