#pragma once

#include "loops/program/Step.h"
#include "sd/Error.h"

namespace sd {

struct Stage;

/// A refusal during a run, with the origin of the step that refused.
struct StepError : Error {
  StepError(const Error& error, int stepOrigin) : Error(error), origin(stepOrigin) {}

  int origin;
};

/// A recording made ready to run: its kernels are prepared, and each buffer has its place. A run only launches them.
/// Any number of threads may run one program at once.
class Program {
 public:
  /// With `fuse`, neighbouring instructions run together.
  Program(Recording recording, bool fuse);

  /// The bytes of each of RunMemory's blocks.
  const std::vector<Long>& blockSizes() const { return blockSizes_; }
  /// Result i is all of block i + 1. If there are deferred checks, a last block has a Verdict for each.
  const std::vector<PackedShape>& resultShapes() const { return resultShapes_; }
  const std::vector<Step>& steps() const { return steps_; }

  size_t verdictCount() const { return deferredChecks_.size(); }

  // These throw a StepError.

  /// If `seconds` is not null, it gets the time of each step.
  void run(const RunMemory& memory, std::vector<double>* seconds = nullptr) const;
  void runSteps(size_t first, size_t end, const RunMemory& memory) const;
  /// Takes the last block of a finished run.
  void verify(ListView<Verdict> verdicts) const;

 private:
  class Assembler;

  std::vector<Step> steps_;
  std::vector<Long> blockSizes_;
  std::vector<PackedShape> resultShapes_;
  std::vector<DeferredCheck> deferredChecks_;
  /// The constants and weights that the steps point into.
  std::vector<std::shared_ptr<const void>> owners_;
};

}  // namespace sd
