#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "cuda/Geometry.h"
#include "cuda/kernels/KernelSet.h"
#include "sd/NDArray.h"

namespace sd::cuda {

/// The kernels that a job comes to. All are worked out, and their scratch memory obtained, before the first one starts,
/// so that a refusal leaves the outputs untouched.
class Program {
 public:
  Program(Device device, const Job& job) : device_(device) { add(job); }

  void launch() const {
    for (const auto& [launcher, argument] : launches_) launcher(argument);
  }

 private:
  void add(Job job);
  void addKernel(Job job);
  void addSumOfParts(const Job& job, const LoopNest& plan, Geometry& geometry, Launcher launcher);
  void addLaunches(Launcher launcher, const Geometry& geometry);
  const NDArray& scratch(const ShapeInfo& shape);

  Device device_;
  std::deque<NDArray> scratch_;
  std::vector<std::pair<Launcher, Launch>> launches_;
};

}  // namespace sd::cuda
