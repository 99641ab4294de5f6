#pragma once

#include "libnd4j/Types.h"
#include "loops/kernels/Attention.h"
#include "ops/OpDefinition.h"

namespace sd::ops {

/// The shapes of a call of `attention`, as far as they are known. The batch axes and the mask broadcast.
class AttentionShapes {
 public:
  /// The input that counts the keys before the first query's own.
  static constexpr int kPast = Attention::kMask + 1;

  explicit AttentionShapes(const Call& call);

  DataType type;
  bool isRanked;
  /// [batch..., heads, queries, keys], with no heads if no input has them.
  AxisValues scores;
  /// Of the keys and the values.
  Long keyHeads = 1;
  Long keyWidth = kUnknown;
  Long valueWidth = kUnknown;

  PartialShape result() const;

  // For known extents

  double scaleOf(const schema::Attention& p) const;
  /// The extents to which an input broadcasts. They have an axis of heads.
  AxisValues extentsOf(int input) const;
};

/// Whether the call has a mask that may hide something.
bool hasMask(const Call& call);

/// As in the kernel.
std::optional<Long> causalOffsetOf(const Call& call);

}  // namespace sd::ops
