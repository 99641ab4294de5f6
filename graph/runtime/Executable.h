#pragma once

#include <map>

#include "graph/runtime/Stages.h"

namespace sd::graph {

/// A subgraph's plan for one set of shapes and strides on one device. Any number of threads may run it.
class Executable {
 public:
  /// The subgraph must outlive it.
  Executable(const Subgraph& graph, const Sources& sources, bool fuse);

  /// By the names of the ops in a stage.
  using Seconds = std::map<std::string, double>;

  size_t stageCount() const { return stages_.size(); }
  Device device() const { return device_; }
  bool suits(const Sources& sources) const;
  /// Adds each stage's time to `profile`, if that is not null.
  std::vector<NDArray> run(const Sources& sources, Workspace& workspace, Seconds* profile = nullptr) const;

 private:
  void placeBuffers(const std::vector<Stage>& stages);
  std::vector<NDArray> runDeferred(const Bindings& bindings, Seconds* profile) const;

  const Subgraph& graph_;
  Device device_;
  FusedCompiler compiler_;
  /// Its instructions have become the stages.
  LoweredGraph lowered_;
  std::vector<std::pair<PackedShape, Device>> sourceLayouts_;
  std::vector<std::unique_ptr<const CompiledStage>> stages_;
  std::vector<Place> places_;
  /// In bytes, for the workspace.
  std::vector<Long> blockSizes_;
};

}  // namespace sd::graph
