// The CPU's loops for the family SD_FAMILY, whose math is in SD_FAMILY_HEADER.
#include "loops/cpu/FamilyKernels.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/FamilyKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/InnerLoops-inl.h"
#include "loops/cpu/RowKernels-inl.h"
#include "loops/cpu/UnpackedLoop-inl.h"
#include SD_FAMILY_HEADER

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

std::span<const cpu::FunctorLoops> familyTable() {
  static constexpr auto kTable = [] {
#define SD_ROW(FUNCTOR, OP) makeLoops<FUNCTOR, NOT_EXCLUDED(OP_##OP) != 0>(#FUNCTOR, #OP),
    std::array table{SD_FUNCTORS_OF(SD_FAMILY, SD_ROW)};
#undef SD_ROW
    for (int i = 0; i < std::ssize(table); ++i)
      table[i].kernels.row = static_cast<int>(functorAt(FunctorFamily::SD_FAMILY, i));
    return table;
  }();
  return kTable;
}

}  // namespace
SD_TARGET_END

#if HWY_ONCE
namespace sd {

HWY_EXPORT(familyTable);

template <>
std::span<const cpu::FunctorLoops> cpu::loopsOfFamily<FunctorFamily::SD_FAMILY>() {
  return HWY_DYNAMIC_DISPATCH(familyTable)();
}

}  // namespace sd
#endif
