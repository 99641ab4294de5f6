#pragma once

#include "graph/runtime/DeviceConstants.h"
#include "graph/runtime/Segments.h"
#include "graph/runtime/Workspace.h"
#include "libnd4j/PendingWork.h"
#include "loops/program/Program.h"

namespace sd::graph {

/// One of a run's arrays. If it has a weight, that has the elements.
struct RunArray {
  NDArray array;
  std::shared_ptr<Weight> weight = {};

  NDArray elements() const;
};

using RunArrays = std::vector<RunArray>;

/// What one step of a run did.
struct StepReport {
  /// The number of its segment, and the bytes of that segment's arena.
  int segment = 0;
  Long arenaBytes = 0;
  /// The names of its kernels, and of the ops whose work they do: "matmul + add".
  std::string kernels = {};
  std::string ops = {};
  /// The shape that it works on, and the name of its last node.
  Extents domain = {};
  std::string node = {};
  double seconds = 0;
};

using Report = std::vector<StepReport>;

/// The program of a segment, and of any other of its form, for one set of shapes, strides and parameters on one device.
/// Any number of threads may run it.
class Plan : public std::enable_shared_from_this<Plan> {
 public:
  /// The graph and its segments must outlive it.
  Plan(const Subgraph& graph, const Segment& segment, const RunArrays& arrays, Device device,
       DeviceConstants& constants);

  bool suits(const Segment& segment, const RunArrays& arrays, Device device) const;

  /// False if a shape inside a node depends on data, so that the segment must run node by node.
  bool hasProgram() const { return program_.has_value(); }
  size_t stepCount() const { return hasProgram() ? program_->steps().size() : 0; }

  /// Appends the segment's outputs to `arrays`, and its steps to `report` if that is not null. Returns the checks that
  /// it has left to a GPU, if any.
  std::optional<PendingWork::Checks> run(const Segment& segment, RunArrays& arrays, Workspace& workspace,
                                         Report* report) const;

 private:
  /// All that the program depends on of one input.
  struct Signature {
    PackedShape shape;
    Device device;
    Long start;
    bool isWeight;
    /// Only for a parameter.
    std::unique_ptr<const NDArray> elements = {};
  };

  Recording record(const Segment& segment, const RunArrays& arrays, DeviceConstants& constants) const;
  /// Runs `work`, and names the node of a step that refuses.
  template <class Work>
  void namingSteps(const Segment& segment, Work work) const;
  void addReports(const Segment& segment, ListView<double> seconds, Report& report) const;

  const Subgraph& graph_;
  Device device_;
  int threads_ = usableThreads();
  std::vector<Signature> inputs_;
  /// `suits` tries this input first, since the others are mostly weights. The executor's lock guards it.
  mutable size_t lastUnsuited_ = 0;
  std::optional<Program> program_;
};

}  // namespace sd::graph
