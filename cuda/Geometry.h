// Lays a plan out over blocks and threads, and chooses how each operand is accessed.
#pragma once

#include <vector>

#include "cuda/kernels/Launch.h"

namespace sd::cuda {

class Geometry {
 public:
  /// At most one output is summed.
  Geometry(const Job& job, const LoopNest& plan);

  Summing summing() const { return launch_.summing; }

  /// How many parts each element of the sum comes in. If several, they need redirectSums.
  Long parts() const { return parts_; }

  /// One, unless an index or the number of blocks passes 2^31.
  std::vector<Launch> launches() const;

  /// `bits` are those of a host scalar, in the compute type.
  void setConstant(int input, uint64_t bits);

  /// Sends the parts to a dense array of `sumType`. Its axes, from the fastest, are the parts and then the kept axes
  /// for Summing::OverInner, and the other way round for OverOuter.
  void redirectSums(std::byte* partials, DataType sumType);

 private:
  void foldAxes(const LoopNest& plan, int firstOuterAxis);
  void chooseBlocks(Long wantedLanes, bool crosses);
  void chooseAccess(int index, DataType registerType);
  bool staysWithinGroups(int index) const;

  /// What all the launches share.
  Launch launch_{};
  Long groupLength_;
  Long innerLength_ = 1;
  Long outerLength_ = 1;
  Long parts_ = 1;
  /// Along the summed index.
  Long partsPerBlock_ = 1;
  std::array<Long, kMaxRank - 1> periods_{};
  int carryCount_ = 0;
};

}  // namespace sd::cuda
