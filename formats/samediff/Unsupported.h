// The nodes of a SameDiff file that sdops cannot run. A save keeps them as they are.
#pragma once

#include <set>

#include "formats/samediff/Tables.h"

namespace sd::graph::flat {

struct UnsupportedPart {
  /// With what the file says that an import left out before it was saved.
  Omissions omissions;
  /// The ids of the nodes that need something unsupported.
  std::set<int> nodes;
};

/// Refuses a graph that would be left with no output, or without one of its losses. `helpers` are not run.
UnsupportedPart unsupportedPartOf(const FlatGraphT& graph, const std::set<int>& helpers);

}  // namespace sd::graph::flat
