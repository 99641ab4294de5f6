#include <map>

#include "graph/passes/Passes.h"
#include "libnd4j/PackedShape.h"
#include "libnd4j/Types.h"
#include "loops/program/Weight.h"

namespace sd::graph {

/// The planner knows a list by its array's address, and so works equal shape arithmetic out once.
void shareConstants(Subgraph& graph) {
  std::map<std::pair<PackedShape, std::vector<Long>>, std::shared_ptr<const NDArray>> lists;
  for (Value& value : graph.values) {
    if (value.array == nullptr) continue;
    const NDArray& array = *value.array;
    if (Weight::suits(array)) value.weight = std::make_shared<Weight>(array);
    if (isInteger(array.dataType()) && array.lengthOf() <= kMaxRank && array.device().isHost())
      value.array = lists.try_emplace({PackedShape(array.shape()), array.toVector<Long>()}, value.array).first->second;
  }
}

}  // namespace sd::graph
