#pragma once

#include <list>

#include "graph/runtime/Plan.h"

namespace sd::graph {

/// Runs a subgraph segment by segment, and keeps the plans that it makes. Any number of threads may run it at once.
class Executor {
 public:
  /// The graph must have no dead nodes.
  Executor(Subgraph graph, bool fuse);

  const Subgraph& graph() const { return graph_; }
  /// The placeholders and variables whose arrays a run takes, in order.
  const std::vector<int>& sources() const { return sources_; }
  /// An empty list with room for all of a run's arrays.
  RunArrays newArrays() const;

  /// Takes the sources' arrays, and returns the results. `stream` is a cudaStream_t. With a report, each step waits for
  /// its own work.
  std::vector<NDArray> run(RunArrays arrays, void* stream = nullptr, Report* report = nullptr);

 private:
  /// The last used comes first.
  using Plans = std::list<std::shared_ptr<const Plan>>;

  Device deviceOf(const RunArrays& arrays) const;
  std::shared_ptr<const Plan> planFor(size_t segment, const RunArrays& arrays, Device device);
  void runSegment(size_t segment, RunArrays& arrays, Device device, Workspace& workspace, Report* report);
  void runNodeByNode(const Segment& segment, RunArrays& arrays, Device device, Report* report) const;

  const Subgraph graph_;
  const bool fuse_;
  const std::vector<int> sources_;
  const Segments segments_;
  Device constantsDevice_ = Device::host();

  Mutex mutex_;
  /// For each segment.
  std::vector<Plans> plans_;
  WorkspacePool workspaces_;
};

}  // namespace sd::graph
