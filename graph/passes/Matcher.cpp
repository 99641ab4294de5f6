#include "graph/passes/Matcher.h"

#include "libnd4j/Types.h"

namespace sd::graph {

using ops::BuiltIn;

bool Matcher::suits(const Rewriter& rewriter, const Node& node) {
  return node.outputs.size() == 1 && node.outputs[0] != kNone && isFloat(rewriter[node.outputs[0]].type);
}

/// The root may be replaced whole, even if its own gradient is wanted.
const Node* Matcher::makerOf(int value, BuiltIn op) const {
  const Node* node = value == z ? &root_ : graph.makerOf(value, op);
  if (node == nullptr || node->op != &builtIn(op) || graph[value].type != type) return nullptr;
  for (size_t i = 0; i < node->inputs.size(); ++i) {
    const bool isSimple = node->roleOf(i) == ops::Role::Parameter || graph[node->inputs[i]].type == type;
    if (!isSimple && !numberIn(node->inputs[i]).has_value()) return nullptr;
  }
  return node;
}

int Matcher::input(int value, BuiltIn op, size_t index) const {
  const Node* node = makerOf(value, op);
  return node == nullptr || index >= node->inputs.size() ? kNone : node->inputs[index];
}

std::optional<double> Matcher::numberIn(int value, int highestRank) const {
  if (value == kNone || graph.isWanted(value)) return std::nullopt;
  const Value& own = graph[value];
  const bool isNumber =
      own.kind == VariableType::Constant && own.array->rankOf() <= highestRank && own.array->lengthOf() == 1;
  return isNumber ? std::optional(own.array->e<double>(0)) : std::nullopt;
}

std::pair<int, double> Matcher::plusNumber(int value, int highestRank) const {
  for (const size_t side : {0, 1}) {
    if (const std::optional<double> number = numberIn(input(value, BuiltIn::add, side), highestRank))
      return {input(value, BuiltIn::add, 1 - side), *number};
  }
  return {kNone, 0};
}

ops::Expressions Matcher::replacement(BuiltIn op, const std::vector<int>& inputs,
                                      const ops::Parameters& parameters) const {
  if (!ops::builtIns()[static_cast<size_t>(op)].selected) return {};
  return graph.apply(builtIn(op), graph.expressionsOf(inputs), parameters, {graph.at(z)});
}

}  // namespace sd::graph
