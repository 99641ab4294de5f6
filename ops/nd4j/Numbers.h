// libnd4j's op numbers.
#pragma once

#include "ops/BuiltIns.h"

namespace sd {

/// From here up, the op list's numbers are not libnd4j's, and neither calls nor files may use them.
inline constexpr int kFirstOwnNumber = 1000;

enum class Family { Scalar, Pairwise, Broadcast };

/// What a number stands for: a functor, and the op that runs it.
struct Numbered {
  FunctorId functor;
  ops::BuiltIn op;
};

/// For an enumerator of scalar::Ops, pairwise::Ops or broadcast::Ops. Refuses any other number.
Numbered numbered(Family family, int number);

/// Likewise for the Bool families, which share their numbers.
Numbered numberedBool(int number);

/// The family that serves two operands, and the tuple's number in it.
Numbered numbered(const BroadcastOpsTuple& tuple, const NDArray& x, const NDArray& y);

}  // namespace sd
