// Lays a nest out over blocks and threads, and chooses how each operand is accessed.
#pragma once

#include <vector>

#include "cuda/kernels/Launch.h"

namespace sd::cuda {

class Geometry {
 public:
  /// At most one output is summed.
  Geometry(const Job& job, const LoopNest& nest);

  Summing summing() const { return launch_.summing; }

  /// How many parts each element of the sum comes in. If several, they need redirectSums.
  Long parts() const { return parts_; }

  /// One, unless an index or the number of blocks passes 2^31.
  std::vector<Launch> launches() const;

  /// For a host scalar, whose bits travel in the launch.
  void makeConstant(int input);

  /// Sends the parts to a dense array of `sumType`. Its axes, from the fastest, are the parts and then the kept axes
  /// for Summing::OverInner, and the other way round for OverOuter.
  void redirectSums(Long offset, DataType sumType);

 private:
  void foldAxes(const LoopNest& nest, int firstOuterAxis);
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
