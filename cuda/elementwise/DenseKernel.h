// The kernel for the common layouts. Memory runs at full speed only with many bytes in flight, so a thread loads at
// least 64 bytes before it computes, and has so few registers that many threads fit on a multiprocessor.
#pragma once

#include "cuda/elementwise/DenseLaunch.h"
#include "cuda/elementwise/Terms.h"
#include "cuda/kernels/Entry.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/KernelSet.h"
#include "libnd4j/Memory.h"

namespace sd::cuda {

/// The inputs are stored as `In`, except for conditions, and the outputs as `Out`. The input `Repeated` is a scalar or
/// a column: it has one element for a whole pack of the others. `Cost` shows in the kernel's name, for the check of its
/// machine code.
template <class Step, class In, class Out, int Repeated, int Cost = Step::Math::kCost>
class DenseKernel {
  using Math = typename Step::Math;
  using T = ComputeOf<In>;

  /// Any but the shortest math has registers for only four elements at a time, and loops over a thread's packs.
  static constexpr bool kIsShortest = kIsCheap<Math> && !Step::kWrites[1] && Math::kAttributes < 2;
  static constexpr int kLength = kWidestAccess / std::max({sizeof(In), sizeof(Out), kIsShortest ? 1 : sizeof(T)});
  static constexpr unsigned kUnpacked = ((1 << Math::kConditions) - 1) | (Repeated == kNoInput ? 0 : 1 << Repeated);
  static constexpr int kPackedInputs = std::max(std::popcount(Step::kReads & ~kUnpacked), 1);
  static constexpr int kLoadedBytes = 64;
  static constexpr int kPacks = divideUp(kLoadedBytes, kPackedInputs* kLength * sizeof(In));

 public:
  using Argument = DenseLaunch;
  static constexpr int kRegisters = sizeof(T) == 8                        ? 128
                                    : kIsCheap<Math>                      ? (std::integral<T> ? 64 : 40)
                                    : Step::kWrites[1] && sizeof(In) == 2 ? 80
                                                                          : 64;
  static constexpr DenseEntry entry() { return {&launch<DenseKernel>, kPacks, kLength}; }

  SD_DEVICE static void run(const DenseLaunch& launch) {
    constexpr uint32_t kSpan = kBlockThreads * kPacks * kLength;
    if (blockIdx.x < launch.packedBlocks)
      return runPacks<kLength, kPacks>(launch, blockIdx.x * kSpan + threadIdx.x * kLength);
    const uint32_t element =
        launch.packedBlocks * kSpan + (blockIdx.x - launch.packedBlocks) * kBlockThreads + threadIdx.x;
    if (element < launch.length) runPacks<1, 1>(launch, element);
  }

 private:
  /// One pack of each input.
  template <int Length>
  struct Loaded {
    Pack<BoolByte, Length> condition;
    std::array<Pack<In, Length>, Step::kInputs> packs;
    T repeated;

    SD_LANES T at(int input, int i) const {
      if (input < Math::kConditions) return convert<T>(condition[i]);
      return input == Repeated ? repeated : convert<T>(packs[input][i]);
    }
  };

  /// A thread's packs lie a block's width apart, so that each load of a warp is contiguous.
  template <int Length, int Packs>
  SD_DEVICE static void runPacks(const DenseLaunch& launch, uint32_t first) {
    constexpr uint32_t kStep = kBlockThreads * Length;
    std::array<Loaded<Length>, Packs> loaded;
    if (launch.hasRows) {
      loadPacks<true>(launch, first, loaded);
    } else {
      loadPacks<false>(launch, first, loaded);
      // This keeps the two branches apart. Merged, their loads would be scheduled among the math.
      asm volatile("");
    }
    if constexpr (Repeated != kNoInput) loadRepeated(launch.inputs[Repeated], first, loaded);

    visitForm<Step>(loaded[0].repeated, [&]<class Form>(std::type_identity<Form>) {
      const auto attributes = Terms<Form, T, Length>::attributesAt(launch.attributes.data());
      if constexpr (kIsShortest) {
        SD_UNROLLED for (int pack = 0; pack < Packs; ++pack)
            compute<Form>(launch, loaded[pack], attributes, first, pack * kStep);
      } else {
        SD_ROLLED for (int pack = 0; pack < Packs; ++pack, first += kStep) {
          compute<Form>(launch, loaded[0], attributes, first, 0);
          SD_UNROLLED for (int next = 1; next < Packs; ++next) loaded[next - 1] = loaded[next];
        }
      }
    });
  }

  template <bool HasRows, int Length, size_t Packs>
  SD_DEVICE static void loadPacks(const DenseLaunch& launch, uint32_t first,
                                  std::array<Loaded<Length>, Packs>& loaded) {
    SD_UNROLLED for (int input = 0; input < Step::kInputs; ++input) {
      if (input == Repeated) continue;
      const DenseInput& from = launch.inputs[input];
      SD_UNROLLED for (uint32_t pack = 0; pack < Packs; ++pack) {
        // The pack starts at the element `index + skipped`.
        const uint32_t index = HasRows ? from.indexFor(first + pack * kBlockThreads * Length) : first;
        const uint32_t skipped = HasRows ? 0 : pack * kBlockThreads * Length;
        if (input < Math::kConditions) {
          loaded[pack].condition = inGlobalMemory<Pack<BoolByte, Length>>(from.data + index + skipped);
        } else {
          loaded[pack].packs[input] =
              inGlobalMemory<Pack<In, Length>>(from.data + index * sizeof(In) + skipped * sizeof(In));
        }
      }
    }
  }

  template <int Length, size_t Packs>
  SD_DEVICE static void loadRepeated(const DenseInput& from, uint32_t first,
                                     std::array<Loaded<Length>, Packs>& loaded) {
    if (device::HasForms<Math> || from.count == 1) {
      const T value = from.data == nullptr ? fromLowBits<T>(from.bits) : convert<T>(elementOf<In>(from.data, 0));
      SD_UNROLLED for (Loaded<Length>& one : loaded) one.repeated = value;
    } else {
      SD_UNROLLED for (uint32_t pack = 0; pack < Packs; ++pack) {
        loaded[pack].repeated =
            convert<T>(elementOf<In>(from.data, from.indexFor(first + pack * kBlockThreads * Length)));
      }
    }
  }

  /// Stores at the element `first + skipped`. A constant `skipped` costs no instruction.
  template <class Form, int Length, class Attributes>
  SD_DEVICE static void compute(const DenseLaunch& launch, const Loaded<Length>& loaded, const Attributes& attributes,
                                uint32_t first, uint32_t skipped) {
    typename Terms<Form, T, Length>::Inputs inputs;
    SD_UNROLLED for (int i = 0; i < Length; ++i) {
      SD_UNROLLED for (int input = 0; input < Step::kInputs; ++input) inputs[i][input] = loaded.at(input, i);
    }
    const Terms<Form, T, Length> terms(inputs, attributes);
    constexpr bool kHasTwoOutputs = Step::kWrites[1];
    SD_UNROLLED for (int output = 0; output < (kHasTwoOutputs ? 2 : 1); ++output) {
      std::byte* array = launch.outputs[output];
      if (kHasTwoOutputs && array == nullptr) continue;
      inGlobalMemory<Pack<Out, Length>>(array + first * sizeof(Out) + skipped * sizeof(Out)) =
          terms.template packed<Out>(output);
    }
  }
};

}  // namespace sd::cuda
