#pragma once

#include <variant>

#include "graph/FusedPass.h"

namespace sd::graph {

/// A subgraph for one set of shapes and strides on one device, with the memory that it runs in. One thread runs it at a
/// time.
class Executable {
 public:
  /// The subgraph must outlive it.
  Executable(const Subgraph& graph, const std::vector<NDArray>& sources, bool fuse);

  bool suits(const std::vector<NDArray>& sources) const;
  std::vector<NDArray> run(const std::vector<NDArray>& sources);

 private:
  /// The arena, or one result. It is used again only if no handle on it is left.
  struct Allocation {
    Long bytes;
    std::shared_ptr<std::byte> memory = {};
  };

  /// Where a computed buffer lies.
  struct Place {
    int allocation = 0;
    Long offset = 0;
  };

  void placeBuffers(const std::vector<Stage>& stages);
  void allocate();
  NDArray arrayOf(const Tensor& tensor, const std::vector<NDArray>& sources) const;
  void run(const Instruction& instruction, const std::vector<NDArray>& sources) const;
  void run(const FusedPass& pass, const std::vector<NDArray>& sources) const;
  std::vector<NDArray> runDeferred(const std::vector<NDArray>& sources) const;

  const Subgraph& graph_;
  Device device_;
  FusedCompiler compiler_;
  /// Its instructions have become the stages.
  LoweredGraph lowered_;
  std::vector<std::pair<PackedShape, Device>> sourceLayouts_;
  std::vector<std::variant<Instruction, FusedPass>> stages_;
  std::vector<Place> places_;
  std::vector<Allocation> allocations_;
};

}  // namespace sd::graph
