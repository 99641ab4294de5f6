// The CPU's loops for the shard SD_SHARD, whose math is in SD_SHARD_HEADER.
#include "loops/cpu/ShardKernels.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/ShardKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/elementwise/InnerLoops-inl.h"
#include "loops/cpu/elementwise/UnpackedLoop-inl.h"
#include "loops/cpu/rows/RowKernels-inl.h"
#include SD_SHARD_HEADER

SD_TARGET_BEGIN
namespace {

template <class Functor, bool Built>
constexpr cpu::FunctorLoops makeLoops(std::string_view name, std::string_view owner) {
  cpu::FunctorLoops loops{{.name = name,
                           .owner = owner,
                           .built = Built,
                           .kind = Functor::kKind,
                           .inputs = Functor::kInputs,
                           .conditions = Functor::kConditions,
                           .attributes = Functor::kAttributes,
                           .resultType = Functor::kResultType,
                           .takesFloats = Functor::kTakesFloats,
                           .givesIndex = Functor::kGivesIndex,
                           .wraps = Functor::kWraps,
                           .centre = Functor::kCentre,
                           .differentiable = kDifferentiable<Functor>,
                           .cost = Functor::kCost,
                           .gradientReads = Functor::kGradientReads}};
  if constexpr (Built && Functor::kKind == FunctorKind::Element) {
    loops.kernels = makeKernels<Functor>(ComputeTypes());
    loops.unpackedLoops = unpackedLoops<Functor>();
  } else if constexpr (Built) {
    loops.rowKernels = makeRowKernels<Functor>(RowTypes());
  }
  return loops;
}

std::span<const cpu::FunctorLoops> shardTable() {
  static constexpr auto kTable = [] {
#define SD_ROW(FUNCTOR, OP) makeLoops<FUNCTOR, NOT_EXCLUDED(OP_##OP) != 0>(#FUNCTOR, #OP),
    std::array table{SD_FUNCTORS_OF(SD_SHARD, SD_ROW)};
#undef SD_ROW
    for (int i = 0; i < std::ssize(table); ++i)
      table[i].kernels.row = static_cast<int>(functorAt(FunctorShard::SD_SHARD, i));
    return table;
  }();
  return kTable;
}

}  // namespace
SD_TARGET_END

#if HWY_ONCE
namespace sd {

HWY_EXPORT(shardTable);

template <>
std::span<const cpu::FunctorLoops> cpu::loopsOfShard<FunctorShard::SD_SHARD>() {
  return HWY_DYNAMIC_DISPATCH(shardTable)();
}

}  // namespace sd
#endif
