// libnd4j's op numbers.
#pragma once

#include "loops/KernelTable.h"

namespace sd {

enum class Family { Scalar, Pairwise, Broadcast };

/// The row behind an enumerator of scalar::Ops, pairwise::Ops or broadcast::Ops, or a refusal by number.
Row rowOfNumber(Family family, int number);

/// Likewise for the Bool families, which share their numbers.
Row rowOfBoolNumber(int number);

}  // namespace sd
