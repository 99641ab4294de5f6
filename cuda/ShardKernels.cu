// The kernels of the shard SD_SHARD, whose math is in SD_SHARD_HEADER.

#include "cuda/elementwise/DenseKernel.h"
#include "cuda/rows/RowKernels.h"
#include SD_SHARD_HEADER

namespace sd::cuda {
namespace {

using StoredTypeList = device::TypeList<float16, bfloat16, float, double, BoolByte, int8_t, int16_t, int32_t, int64_t,
                                        uint8_t, uint16_t, uint32_t, uint64_t>;

/// A functor has dense kernels for the floats, unless it is so long that memory hardly matters, as the gamma functions
/// are. Only the cheap ones of several operands have them for other types.
template <class Functor, class Stored>
inline constexpr bool kHasDenseKernels = device::kComputesIn<Functor, ComputeOf<Stored>>&& Functor::kCost < 16 &&
                                         std::is_same_v<Stored, BoolByte> ==
                                             (Functor::kResultType == ResultType::Logical) &&
                                         (std::floating_point<ComputeOf<Stored>> ||
                                          (kIsCheap<Functor> && Functor::kInputs > 1));

template <class Step, class Stored, int Repeated>
constexpr DenseEntry denseEntry() {
  using Out = std::conditional_t<device::kGivesBool<typename Step::Math>, uint8_t, Stored>;
  return DenseKernel<Step, Stored, Out, Repeated>::entry();
}

/// Each kernel lengthens the build, so the rarer calls are left to the general kernel: a repeated first operand, unless
/// in cheap math on floats; and gradients that broadcast but sum nothing.
template <class Functor, class Stored>
requires kHasDenseKernels<Functor, Stored>
constexpr void addDenseKernels(KernelSet& set) {
  constexpr bool kIsFloat = std::floating_point<ComputeOf<Stored>>;
  constexpr DataType kType = kDataTypeOf<std::conditional_t<std::is_same_v<Stored, BoolByte>, bool, Stored>>;
  constexpr int kX = Functor::kConditions;
  constexpr int kY = kX + 1;
  constexpr bool kHasY = kY < Functor::kInputs;
  using Forward = device::Forward<Functor>;
  DenseEntries& forward = set.forward[kType];
  if constexpr (!device::HasForms<Functor>) forward[0] = denseEntry<Forward, Stored, kNoInput>();
  if constexpr (kHasY && kIsFloat && Functor::kCost <= 2) forward[1] = denseEntry<Forward, Stored, kX>();
  if constexpr (kHasY) forward[2] = denseEntry<Forward, Stored, kY>();

  if constexpr (device::kDifferentiable<Functor> && kIsFloat) {
    constexpr bool kRepeatsY = device::HasForms<Functor>;
    set.gradients[kType][kRepeatsY ? 2 : 0] = denseEntry < AllGradients<Functor>, Stored,
                                         kRepeatsY ? kY : kNoInput > ();
  }
}

template <class Functor, class Stored>
constexpr void addDenseKernels(KernelSet& /*set*/) {}

/// Any copy moves unsigned integers, which keeps a NaN's payload.
template <class Functor, class... Narrow, class... Bits>
constexpr void addCopies(KernelSet& set, device::TypeList<Narrow...> /*floats*/, device::TypeList<Bits...> /*sizes*/) {
  using Copy = device::Forward<Functor>;
  ((set.forward[kDataTypeOf<Bits>][0] = DenseKernel<Copy, Bits, Bits, kNoInput>::entry()), ...);
  ((set.widening[kDataTypeOf<Narrow>] = DenseKernel<Copy, Narrow, float, kNoInput>::entry()), ...);
  ((set.narrowing[kDataTypeOf<Narrow>] = DenseKernel<Copy, float, Narrow, kNoInput>::entry()), ...);
}

template <class Functor, class... Stored>
constexpr void addElementKernels(KernelSet& set, device::TypeList<Stored...> /*types*/) {
  if constexpr (requires { Functor::kServesCopies; }) {
    addCopies<Functor>(set, device::TypeList<float16, bfloat16>(),
                       device::TypeList<uint8_t, uint16_t, uint32_t, uint64_t>());
  } else {
    (addDenseKernels<Functor, Stored>(set), ...);
  }
}

/// `Length` is that of a pack.
template <class Functor, class T, int Length>
constexpr void addRowKernel(KernelSet& set) {
  constexpr int kVariant = Length == 1 ? 0 : 1;
  auto& streamed = set.streamedRows[kDataTypeOf<T>][kVariant];
  if constexpr (Functor::kKind == FunctorKind::Reducer) {
    streamed = &launch<ReduceRows<Functor, T, Length>>;
  } else if constexpr (Functor::kKind == FunctorKind::Row) {
    streamed = &launch<MapRows<Functor, TeamRow<T, StreamedElements<Functor, T, Length>>>>;
    set.heldRows[kDataTypeOf<T>][kVariant] = &launch<MapRows<Functor, TeamRow<T, HeldElements<Functor, T, Length>>>>;
  } else if constexpr (Length == 1) {
    streamed = &launch<MapRows<Functor, ScannedRow<Functor, T>>>;
  }
}

template <class Functor, class T>
constexpr void addRowKernels(KernelSet& set) {
  if constexpr (device::kComputesIn<Functor, T>) addRowKernel<Functor, T, 1>(set);
  if constexpr (std::is_same_v<T, float>) addRowKernel<Functor, T, kRowPack>(set);
}

template <class Functor, class... T>
constexpr void addRowKernels(KernelSet& set, device::TypeList<T...> /*rowTypes*/) {
  (addRowKernels<Functor, T>(set), ...);
}

template <class Functor, bool Built>
constexpr KernelSet makeKernelSet() {
  KernelSet set{.swapsOperands = device::IsReversed<Functor>};
  if constexpr (Built && Functor::kKind == FunctorKind::Element) {
    addElementKernels<typename Unreversed<Functor>::type>(set, StoredTypeList());
  } else if constexpr (Built) {
    addRowKernels<Functor>(set, device::RowTypes());
  }
  return set;
}

}  // namespace

template <>
const KernelSet* kernelsOfShard<FunctorShard::SD_SHARD>() {
#define SD_ROW(FUNCTOR, OP) makeKernelSet<device::FUNCTOR, NOT_EXCLUDED(OP_##OP) != 0>(),
  static const std::array kSets{SD_FUNCTORS_OF(SD_SHARD, SD_ROW)};
#undef SD_ROW
  return kSets.data();
}

}  // namespace sd::cuda
