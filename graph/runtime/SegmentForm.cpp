#include "graph/runtime/SegmentForm.h"

#include <cstring>
#include <unordered_map>

namespace sd::graph {
namespace {

/// Each layer of a model has its own copies of single numbers. Equal lists of integers share an array already.
Long identityOf(const NDArray& constant) {
  if (constant.lengthOf() != 1 || !constant.device().isHost()) return reinterpret_cast<intptr_t>(&constant);
  Long bits = 0;
  std::memcpy(&bits, constant.buffer(), sizeOf(constant.dataType()));
  return bits;
}

}  // namespace

std::vector<Long> formOf(const Subgraph& graph, const Segment& segment) {
  std::vector<Long> words{std::ssize(segment.inputs), std::ssize(segment.nodes)};
  std::unordered_map<int, Long> numbers{{kNone, kNone}};
  const auto add = [&](int index) {
    const auto [number, isNew] = numbers.emplace(index, numbers.size());
    words.push_back(number->second);
    if (!isNew) return;
    const Value& value = graph.values[index];
    const bool isConstant = value.kind == VariableType::Constant;
    words.insert(words.end(), {static_cast<Long>(value.type), value.extents.has_value(), isConstant});
    if (isConstant)
      words.insert(words.end(), {value.array->rankOf(), value.array->lengthOf(), identityOf(*value.array)});
  };
  for (const Segment::Input& input : segment.inputs) {
    add(input.value);
    words.push_back(input.isParameter ? 1 : 0);
  }
  for (const Node* node : segment.nodes) {
    words.insert(words.end(),
                 {reinterpret_cast<intptr_t>(node->op), std::ssize(node->inputs), std::ssize(node->outputs)});
    if (!node->parameters.describe(words)) return {};
    std::ranges::for_each(node->inputs, add);
    std::ranges::for_each(node->outputs, add);
  }
  for (const Segment::Output& output : segment.outputs) add(output.value);
  return words;
}

}  // namespace sd::graph
