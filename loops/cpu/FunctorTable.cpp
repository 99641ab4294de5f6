#include <hwy/targets.h>

#include "libnd4j/Refuse.h"
#include "loops/cpu/FamilyKernels.h"
#include "sd/Runtime.h"

namespace sd {
namespace {

#define SD_FAMILY(FAMILY) &cpu::loopsOfFamily<FunctorFamily::FAMILY>,
constexpr std::array kFamilies{SD_FAMILIES(SD_FAMILY)};
#undef SD_FAMILY

}  // namespace

const cpu::FunctorLoops& cpu::loopsOf(FunctorId id) { return kFamilies[familyOf(id)]()[indexOf(id)]; }

[[gnu::noinline]] FunctorId functorNamed(std::string_view name) {
  for (const auto family : kFamilies) {
    for (const cpu::FunctorLoops& loops : family()) {
      if (loops.traits.name == name) return FunctorId{loops.kernels.row};
    }
  }
  refuse("no family lists the functor ", name);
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
