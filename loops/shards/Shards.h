// The shards of functors. Each is the header loops/shards/<Shard>-inl.h, which each back end compiles by itself.
// They take about equally long. With more of them, the compilers would spend their time on parsing what all share.
//
// That header joins the lists that end some headers of loops/math. A row names a functor and the op that owns it: a
// build that leaves the op out leaves the functor out too, unless its owner is `always`.
#pragma once

#include "sd/OpSelection.h"

/// The build reads this list too.
#define SD_SHARDS(SHARD) \
  SHARD(Powers)          \
  SHARD(Gammas)          \
  SHARD(Nonlinearities)  \
  SHARD(Piecewise)       \
  SHARD(Elementary)      \
  SHARD(Training)        \
  SHARD(Basics)

#define SD_FUNCTORS_OF(SHARD, ROW) SD_DETAIL_FUNCTORS_OF(SHARD, ROW)
#define SD_DETAIL_FUNCTORS_OF(SHARD, ROW) SD_FUNCTORS_##SHARD(ROW)

#define OP_always 1

namespace sd {

enum class FunctorShard : int {
#define SD_SHARD_NUMBER(SHARD) SHARD,
  SD_SHARDS(SD_SHARD_NUMBER)
#undef SD_SHARD_NUMBER
};

}  // namespace sd
