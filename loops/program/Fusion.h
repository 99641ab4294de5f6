// Groups instructions into stages. A stage is one pass over one domain, or one instruction that cannot be fused.
#pragma once

#include "graph/runtime/LoweredGraph.h"

namespace sd::graph {

struct Stage {
  /// In the order in which they run. A cheap one may be in several stages.
  std::vector<int> instructions;
  /// The buffers that it writes to memory. Its others live in the cache.
  std::vector<int> stored;
};

/// In the order in which they run.
std::vector<Stage> fuse(const LoweredGraph& graph);

}  // namespace sd::graph
