#pragma once

#include "libnd4j/DeviceStreams.h"
#include "loops/program/Program.h"

namespace sd {

/// Runs a program on a GPU again and again, with as few launches as its memory allows.
///
/// Captured work has fixed addresses. So a step is captured only if all the memory that it uses has stayed where it
/// was, and the others are launched one by one. If nothing moves, a run is one launch. If each run has new feeds, only
/// the steps that read those stay outside.
class Replay {
 public:
  /// Each call must have the same program. Throws a StepError.
  void run(const Program& program, const RunMemory& memory, Device device);

 private:
  /// One of the blocks, or one of the inputs.
  struct Source {
    /// Its address; or the bits of a scalar on the host, which captured work has as an argument.
    uint64_t identity = 0;
    Long lastMoved = 0;
    bool isUsed = false;
    /// Whether the pieces take it to stay.
    bool isFixed = false;
  };

  /// The steps up to `end` that the piece before leaves.
  struct Piece {
    size_t end;
    /// Null if they are launched one by one.
    std::unique_ptr<CapturedWork> captured = {};
  };

  /// Says whether the pieces must be made anew.
  bool follow(const RunMemory& memory);
  bool isStill(const Source& source) const { return runs_ - source.lastMoved >= patience_; }
  void capture(const Program& program, const RunMemory& memory, Device device);

  std::vector<Source> sources_;
  std::vector<Piece> pieces_;
  Long runs_ = 0;
  /// The runs for which memory must stay before it counts as fixed. A capture takes as long as several runs, so this
  /// doubles whenever one is spoilt.
  Long patience_ = 1;
};

}  // namespace sd
