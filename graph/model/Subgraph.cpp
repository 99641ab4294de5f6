#include "graph/model/Subgraph.h"

namespace sd::graph {

std::vector<int> Subgraph::readCounts() const {
  std::vector<int> ends = results;
  ends.insert(ends.end(), losses.begin(), losses.end());
  const std::vector<bool> needed = neededFor(ends);
  std::vector<int> counts(values.size());
  for (const int end : ends) ++counts[end];
  for (const Node& node : nodes) {
    for (size_t i = 0; i < node.inputs.size() && computesAny(node, needed); ++i)
      counts[node.inputs[i]] += node.roleOf(i) == ops::Role::Prototype ? 0 : 1;
  }
  return counts;
}

std::vector<int> Subgraph::sources() const {
  const std::vector<bool> needed = neededFor(results);
  std::vector<int> all;
  for (int index = 0; index < std::ssize(values); ++index) {
    const VariableType kind = values[index].kind;
    if (needed[index] && (kind == VariableType::Placeholder || kind == VariableType::Variable)) all.push_back(index);
  }
  return all;
}

}  // namespace sd::graph
