#include "graph/model/Subgraph.h"

namespace sd::graph {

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
