// The math of every shard, for a kernel that can run any functor.
#include "loops/shards/Basics-inl.h"
#include "loops/shards/Elementary-inl.h"
#include "loops/shards/Gammas-inl.h"
#include "loops/shards/Nonlinearities-inl.h"
#include "loops/shards/Piecewise-inl.h"
#include "loops/shards/Powers-inl.h"
#include "loops/shards/Training-inl.h"
