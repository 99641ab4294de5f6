// The CPU's loops for the family SD_FAMILY, whose math is in SD_FAMILY_HEADER.
#include "loops/cpu/FamilyKernels.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/FamilyKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/InnerLoops-inl.h"
#include "loops/cpu/RowLoop-inl.h"
#include SD_FAMILY_HEADER

SD_TARGET_BEGIN
namespace {

template <class Functor, FunctorId Id>
constexpr cpu::FunctorLoops loopsOf() {
  if constexpr (isBuilt(Id)) return {makeKernels<Functor>(static_cast<int>(Id), ComputeTypes()), rowLoops<Functor>()};
  return {};
}

const cpu::FunctorLoops* familyTable() {
#define SD_ROW(FUNCTOR, OP) loopsOf<FUNCTOR, FunctorId::FUNCTOR>(),
  static constexpr std::array kTable{SD_FUNCTORS_OF(SD_FAMILY, SD_ROW)};
#undef SD_ROW
  return kTable.data();
}

}  // namespace
SD_TARGET_END

#if HWY_ONCE
namespace sd {

HWY_EXPORT(familyTable);

template <>
const cpu::FunctorLoops* cpu::loopsOfFamily<FunctorFamily::SD_FAMILY>() {
  return HWY_DYNAMIC_DISPATCH(familyTable)();
}

}  // namespace sd
#endif
