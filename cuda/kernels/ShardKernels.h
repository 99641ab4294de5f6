// The kernels of the shard SD_SHARD, whose math is in SD_SHARD_HEADER. Whoever includes this defines the two
// launchers.
#pragma once

#include "cuda/kernels/ElementKernel.h"
#include "cuda/kernels/KernelSet.h"
#include "cuda/kernels/RowKernels.h"
#include SD_SHARD_HEADER

namespace sd::cuda {

template <class Kernel>
void launchElements(const Launch& launch);

template <class Kernel>
void launchRows(const RowLaunch& launch);

template <class Functor>
struct Unreversed : std::type_identity<Functor> {};

template <device::IsReversed Functor>
struct Unreversed<Functor> : std::type_identity<typename Functor::Unreversed> {};

/// Without a second operand that could be the larger, no gradient is summed either.
template <class Functor>
inline constexpr bool kHasDy = Functor::kInputs > 1 && !device::HasForms<Functor>;

template <class Functor, class T, int Outputs>
constexpr void addGradientKernel(KernelSet& set) {
  using Step = device::Backward<Functor, (Outputs & 1) != 0, (Outputs & 2) != 0>;
  set.gradients[Outputs - 1][kDataTypeOf<T>] = &launchElements<ElementKernel<Step, T, Outputs, kHasDy<Functor>>>;
}

template <class Functor, class T>
constexpr void addKernels(KernelSet& set) {
  if constexpr (device::kComputesIn<Functor, T>) {
    // Sums come only in these types.
    constexpr bool kSums = requires { Functor::kServesSums; }
    &&(std::floating_point<T> || sizeof(T) == 8);
    set.forward[kDataTypeOf<T>] = &launchElements<ElementKernel<device::Forward<Functor>, T, 1, kSums>>;
  }
  if constexpr (std::floating_point<T> && device::kDifferentiable<Functor>) {
    addGradientKernel<Functor, T, 1>(set);
    if constexpr (kHasDy<Functor>) {
      addGradientKernel<Functor, T, 2>(set);
      addGradientKernel<Functor, T, 3>(set);
    }
  }
}

template <class Functor, class T>
constexpr void addRowKernels(KernelSet& set) {
  if constexpr (device::kComputesIn<Functor, T>) {
    set.runParts[kDataTypeOf<T>] = &launchRows<RunPart<Functor, T>>;
    if constexpr (Functor::kKind == FunctorKind::Row)
      set.runHeldRows[kDataTypeOf<T>] = &launchRows<RunHeldRow<Functor, T>>;
    if constexpr (Functor::kKind == FunctorKind::Reducer)
      set.mergeParts[kDataTypeOf<T>] = &launchRows<MergeParts<Functor, T>>;
  }
}

template <class Functor, bool Built, class... T, class... Row>
constexpr KernelSet makeKernelSet(device::TypeList<T...> /*computeTypes*/, device::TypeList<Row...> /*rowTypes*/) {
  KernelSet set{.swapsOperands = device::IsReversed<Functor>};
  if constexpr (Built && Functor::kKind == FunctorKind::Element) {
    (addKernels<typename Unreversed<Functor>::type, T>(set), ...);
  } else if constexpr (Built) {
    (addRowKernels<Functor, Row>(set), ...);
  }
  return set;
}

template <FunctorShard Shard>
const KernelSet* kernelsOfShard() {
#define SD_ROW(FUNCTOR, OP) \
  makeKernelSet<device::FUNCTOR, NOT_EXCLUDED(OP_##OP) != 0>(device::ComputeTypes(), device::RowTypes()),
  static const std::array kSets{SD_FUNCTORS_OF(SD_SHARD, SD_ROW)};
#undef SD_ROW
  return kSets.data();
}

}  // namespace sd::cuda
