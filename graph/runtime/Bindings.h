#pragma once

#include "graph/runtime/LoweredGraph.h"
#include "loops/program/Workspace.h"

namespace sd::graph {

/// Where a computed buffer lies: in the arena, which is block 0, or in a result's own block.
struct Place {
  int block = 0;
  Long offset = 0;
};

/// Gives tensors their memory, for one run.
struct Bindings {
  const std::vector<Buffer>& buffers;
  const std::vector<Place>& places;
  const Sources& sources;
  const Workspace& workspace;
  Device device;
  /// The last that a product used.
  mutable std::shared_ptr<const PackedFactor> lastPacked = {};

  /// With `owning`, it keeps its memory alive. Threads that share a count of owners would slow one another.
  NDArray arrayOf(int buffer, const View& window, bool owning = false) const;
  NDArray arrayOf(const Tensor& tensor, bool owning = false) const {
    return arrayOf(tensor.buffer, {tensor.offset, tensor.shape.unpacked()}, owning);
  }

  /// Null if the buffer has none.
  Weight* weightOf(int buffer) const {
    const Buffer& own = buffers[buffer];
    return (own.source == kNone ? own.weight : sources[own.source].weight).get();
  }
};

}  // namespace sd::graph
