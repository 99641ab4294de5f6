#include <hwy/targets.h>

#include "libnd4j/Refuse.h"
#include "loops/cpu/ShardKernels.h"
#include "sd/Runtime.h"

namespace sd {
namespace {

#define SD_SHARD(SHARD) &cpu::loopsOfShard<FunctorShard::SHARD>,
constexpr std::array kShards{SD_SHARDS(SD_SHARD)};
#undef SD_SHARD

}  // namespace

const cpu::FunctorLoops& cpu::loopsOf(FunctorId id) { return kShards[shardOf(id)]()[indexOf(id)]; }

[[gnu::noinline]] FunctorId functorNamed(std::string_view name) {
  for (const auto shard : kShards) {
    for (const cpu::FunctorLoops& loops : shard()) {
      if (loops.traits.name == name) return FunctorId{loops.kernels.row};
    }
  }
  refuse("no shard lists the functor ", name);
}

const FunctorTraits& traitsOf(FunctorId id) { return cpu::loopsOf(id).traits; }

const Kernels& kernelsOf(FunctorId id) {
  const cpu::FunctorLoops& loops = cpu::loopsOf(id);
  if (!loops.traits.built) refuse("this build leaves out the op ", loops.traits.owner);
  return loops.kernels;
}

const char* instructionSet() {
  const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  const int64_t best = targets & -targets;
  return best == HWY_SCALAR || best == HWY_EMU128 ? "portable" : hwy::TargetName(best);
}

}  // namespace sd
