// libnd4j's op numbers.
#pragma once

#include "loops/KernelTable.h"

namespace sd {

/// From here up, the op list's numbers are not libnd4j's, and neither calls nor files may use them.
inline constexpr int kFirstOwnNumber = 1000;

enum class Family { Scalar, Pairwise, Broadcast };

/// The row behind an enumerator of scalar::Ops, pairwise::Ops or broadcast::Ops, or a refusal by number.
FunctorId rowOfNumber(Family family, int number);

/// Likewise for the Bool families, which share their numbers.
FunctorId rowOfBoolNumber(int number);

}  // namespace sd
