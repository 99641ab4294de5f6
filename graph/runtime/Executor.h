#pragma once

#include <list>

#include "graph/runtime/Plan.h"

namespace sd::graph {

/// Runs a subgraph segment by segment, and keeps the plans that it makes. Any number of threads may run it at once.
class Executor {
 public:
  /// The graph must have no dead nodes.
  explicit Executor(Subgraph graph);

  const Subgraph& graph() const { return graph_; }
  /// The placeholders and variables whose arrays a run takes, in order.
  const std::vector<int>& sources() const { return sources_; }
  /// An empty list with room for all of a run's arrays.
  RunArrays newArrays() const;

  /// Where a run on the sources' arrays belongs: on the first GPU among them and the constants.
  Device deviceOf(const RunArrays& arrays) const;

  /// Takes the sources' arrays, and returns the results. With a report, each step waits for its own work.
  std::vector<NDArray> run(RunArrays arrays, Device device, Report* report = nullptr);
  /// As `run`, but the last segment is only queued on the cudaStream_t. The results keep `owner`, which must keep this.
  std::vector<NDArray> queue(RunArrays arrays, Device device, void* stream, std::shared_ptr<const void> owner);

 private:
  /// The last used comes first.
  using Plans = std::list<std::shared_ptr<const Plan>>;

  /// What a run has queued.
  struct Queued {
    std::vector<std::shared_ptr<const Plan>> plans = {};
    /// Those of the last segment.
    std::optional<PendingWork::Checks> checks = {};
  };

  std::shared_ptr<const Plan> planFor(size_t number, const RunArrays& arrays, Device device);
  Queued runSegments(RunArrays& arrays, Device device, Workspace& workspace, Report* report);
  std::vector<NDArray> takeResults(RunArrays& arrays) const;
  void runNodeByNode(const Segment& segment, RunArrays& arrays, Device device, Report* report) const;

  const Subgraph graph_;
  const std::vector<int> sources_;
  const Segments segments_;
  /// For each segment: the first that has its form, and keeps the plans of both.
  std::vector<size_t> firstOfForm_;
  Device constantsDevice_ = Device::host();

  Mutex mutex_;
  /// For each segment.
  std::vector<Plans> plans_;
  DeviceConstants deviceConstants_;
  WorkspacePool workspaces_;
};

}  // namespace sd::graph
