// Expands the op list into the kernels of one part. Whoever includes this defines launchElements.
#pragma once

#include <algorithm>

#include "cuda/kernels/ElementKernel.h"
#include "cuda/kernels/KernelSet.h"

namespace sd::cuda {

template <class Kernel>
void launchElements(const Launch& launch);

template <class Functor>
struct Unreversed : std::type_identity<Functor> {};

template <device::IsReversed Functor>
struct Unreversed<Functor> : std::type_identity<typename Functor::Unreversed> {};

/// Pow has part 0 to itself, which is compiled with spills as errors. Rows that share kernels share a part.
template <class Functor>
constexpr int partOf() {
  if (std::is_same_v<Functor, device::Pow>) return 0;
#define SD_ROW(FUNCTOR, ...) std::is_same_v<Functor, typename Unreversed<device::FUNCTOR>::type>,
  constexpr std::array kUsers{SD_ALL_FUNCTORS(SD_ROW)};
#undef SD_ROW
  return 1 + static_cast<int>(std::find(kUsers.begin(), kUsers.end(), true) - kUsers.begin()) % (SD_KERNEL_PARTS - 1);
}

template <class Functor, class T, int Outputs>
constexpr void addGradientKernel(KernelSet& set) {
  using Step = device::Backward<Functor, (Outputs & 1) != 0, (Outputs & 2) != 0>;
  set.gradients[Outputs - 1][kDataTypeOf<T>] = &launchElements<ElementKernel<Step, T, Outputs, (Functor::kInputs > 1)>>;
}

template <class Functor, class T>
constexpr void addKernels(KernelSet& set) {
  if constexpr (device::kComputesIn<Functor, T>) {
    // Identity's kernels also serve copies, and sums in the types that sums come in.
    constexpr bool kSums = std::is_same_v<Functor, device::Identity> && (std::floating_point<T> || sizeof(T) == 8);
    set.forward[kDataTypeOf<T>] = &launchElements<ElementKernel<device::Forward<Functor>, T, 1, kSums>>;
  }
  if constexpr (std::floating_point<T> && device::kDifferentiable<Functor>) {
    addGradientKernel<Functor, T, 1>(set);
    if constexpr (Functor::kInputs > 1) {
      addGradientKernel<Functor, T, 2>(set);
      addGradientKernel<Functor, T, 3>(set);
    }
  }
}

template <int Part, class Functor, bool Included, class... T>
constexpr KernelSet makeKernelSet(device::TypeList<T...> /*computeTypes*/) {
  using Own = typename Unreversed<Functor>::type;
  KernelSet set;
  if constexpr (Included && partOf<Own>() == Part) {
    set.built = true;
    set.swapsOperands = device::IsReversed<Functor>;
    (addKernels<Own, T>(set), ...);
  }
  return set;
}

template <int Part>
const KernelSets& kernelsOfPart() {
#define SD_ROW(FUNCTOR, ...) makeKernelSet<Part, device::FUNCTOR, isBuilt(Row::FUNCTOR)>(device::ComputeTypes()),
  static const KernelSets kSets{SD_ALL_FUNCTORS(SD_ROW)
                                    makeKernelSet<Part, device::Identity, true>(device::ComputeTypes())};
#undef SD_ROW
  return kSets;
}

}  // namespace sd::cuda
