// The argument of a kernel on rows. A team of neighbouring threads takes one unit: a row, or a part of one.
#pragma once

#include "loops/DenseRows.h"

namespace sd::cuda {

struct RowLaunch {
  DenseRows rows;
  /// Numbered with the rows fastest, so that neighbouring teams read neighbouring columns.
  Long units;
  /// A power of two up to a warp, or the whole block.
  int teamThreads;
  /// With too few for all the units, each team takes several.
  Long blocks;
};

}  // namespace sd::cuda
