#include "loops/KernelTable.h"

#include <hwy/targets.h>

#include "libnd4j/Refuse.h"
#include "loops/cpu/FamilyKernels.h"
#include "sd/Runtime.h"

namespace sd {
namespace {

const cpu::FunctorLoops& loopsOf(int id) {
#define SD_ROW(FAMILY, ...) &cpu::loopsOfFamily<FunctorFamily::FAMILY>,
  static constexpr std::array kFamilies{SD_FAMILIES(SD_ROW, )};
#undef SD_ROW
  const auto [family, index] = kFunctorPlaces[id];
  return kFamilies[family]()[index];
}

}  // namespace

const char* ownerOf(FunctorId id) {
#define SD_ROW(FUNCTOR, OP) #OP,
  static constexpr std::array kOwners{SD_FUNCTORS(SD_ROW)};
#undef SD_ROW
  return kOwners[static_cast<int>(id)];
}

const Kernels& kernelsOf(FunctorId id) {
  const Kernels& kernels = loopsOf(static_cast<int>(id)).kernels;
  if (kernels.row < 0) refuse("this build leaves out the op ", ownerOf(id));
  return kernels;
}

cpu::RowLoop cpu::rowLoopOf(const Kernels& kernels, DataType type) {
  return kernels.row < 0 ? nullptr : loopsOf(kernels.row).rowLoops[type];
}

const char* instructionSet() {
  const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  const int64_t best = targets & -targets;
  return best == HWY_SCALAR || best == HWY_EMU128 ? "portable" : hwy::TargetName(best);
}

}  // namespace sd
