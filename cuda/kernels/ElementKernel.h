// The phases of the one kernel that serves every functor, layout and sum. A thread runs:
//
//   1. compute. If the launch has no sum, that is all.
//   2. A barrier. Then, for each of its `sumCount` shared sums: an addition over its segment of threads, and writeSum.
#pragma once

#include "cuda/kernels/Groups.h"
#include "loops/math/Steps-inl.h"

namespace sd::cuda {

/// `Outputs` has a bit for each output that the step writes.
template <class Step, class T, int Outputs, bool CanSum>
class ElementKernel {
  static constexpr int kLength = kGroupBytes / sizeof(T);
  using Term = std::conditional_t<device::kGivesBool<typename Step::Math>, uint8_t, T>;
  using Terms = std::array<Term, kMaxOutputs>;

 public:
  static constexpr bool kCanSum = CanSum;
  /// Four leave a thread 64 registers, and a multiprocessor enough loads in flight. Long math needs more registers.
  static constexpr int kResidentBlocks =
      Step::Math::kSharesFloat64Code || (CanSum && sizeof(T) == 8) || sizeof(T) < 4 ? 2 : 4;
  /// Integers add up unsigned, where overflow wraps.
  using Sum = std::conditional_t<std::floating_point<T>, double, uint64_t>;
  using SharedSums = std::array<std::array<Sum, kBlockThreads>, kLength>;

  /// `shared` is not touched unless the launch has a sum.
  SD_LANES static void compute(const Launch& launch, uint32_t block, int thread, SharedSums* shared) {
    const int lane = thread & ((1 << launch.laneBits) - 1);
    const int row = thread >> launch.laneBits;
    const Tile tile(launch, block);
    Group group = tile.groupAt(launch, lane, row);
    std::array<Sum, kLength> sums{};
    SD_ROLLED for (int step = 0; step < launch.steps && isInside(launch, group); ++step) {
      const int ahead = thread & (kPrefetchedSteps - 1);
      if (step % kPrefetchedSteps == 0 && step + ahead < launch.steps)
        prefetchInputs(launch, stepped(launch, group, ahead));
      group.count = static_cast<int>(std::min(launch.innerLength - group.inner, uint32_t{kLength}));
      computeGroup(launch, group, sums);
      group = stepped(launch, group, 1);
    }
    if (!CanSum || launch.summing == Summing::None) return;

    // The sums of one output element go to neighbouring places.
    if (launch.summing == Summing::OverOuter) {
      SD_UNROLLED for (int i = 0; i < kLength; ++i)(*shared)[i][(lane << launch.rowBits) + row] = sums[i];
    } else {
      (*shared)[0][thread] = pairwiseSum<0, kLength>(sums);
    }
  }

  SD_LANES static int sumCount(const Launch& launch) { return launch.summing == Summing::OverOuter ? kLength : 1; }

  /// `sum` is that of shared sum `which` over the thread's segment. Only a segment's first thread has it.
  SD_LANES static void writeSum(const Launch& launch, uint32_t block, int thread, int which, Sum sum) {
    if ((thread & (launch.segmentThreads() - 1)) != 0) return;
    const bool overInner = launch.summing == Summing::OverInner;
    const int summedBits = overInner ? launch.laneBits : launch.rowBits;
    const int kept = thread >> summedBits;
    const Tile tile(launch, block);
    const Group first = tile.groupAt(launch, kept, kept);
    const Group element{overInner ? 0 : first.inner + which, overInner ? first.outer : 0, 1};
    if (!isInside(launch, element)) return;

    const Long summedThread =
        (Long{overInner ? tile.inner : tile.outer} << summedBits) + (thread - (kept << summedBits));
    std::byte* address = addressOf(launch, launch.summedOperand, element);
    address += (summedThread >> launch.segmentBits) * launch.partStride;
    if constexpr (std::floating_point<T>) {
      storeConverted(launch.operands[launch.summedOperand], address, launch.divisor == 1 ? sum : sum / launch.divisor);
    } else {
      storeConverted(launch.operands[launch.summedOperand], address, static_cast<T>(sum));
    }
  }

 private:
  /// A block's place among the blocks.
  struct Tile {
    uint32_t outer;
    uint32_t inner;

    SD_LANES Tile(const Launch& launch, uint32_t block)
        : outer(launch.innerBlocksDivisor.divide(block)), inner(block - outer * launch.innerBlocks) {}

    SD_LANES Group groupAt(const Launch& launch, int lane, int row) const {
      return {(inner * launch.innerSpan + lane) * kLength, outer * launch.outerSpan + row, 0};
    }
  };

  SD_LANES static bool isInside(const Launch& launch, const Group& group) {
    return group.inner < launch.innerLength && group.outer < launch.outerLength;
  }

  SD_LANES static Group stepped(const Launch& launch, const Group& group, int steps) {
    return {group.inner + steps * launch.innerStep, group.outer + steps * launch.outerStep, 0};
  }

  /// One load for each thread is too few bytes in flight to fill the memory's bandwidth, and none during the math.
  SD_LANES static void prefetchInputs(const Launch& launch, const Group& group) {
    if (!isInside(launch, group)) return;
    SD_UNROLLED for (int input = 0; input < Step::kInputs; ++input) {
      const LaunchOperand& operand = launch.operands[input];
      if (operand.prefetched)
        prefetch(operand.data + (group.inner * operand.innerStride + group.outer * operand.outerStride));
    }
  }

  using Inputs = std::array<T, Step::kInputs>;

  struct Io {
    Inputs inputs;
    Terms* terms;
    const Attributes* attributes = nullptr;

    SD_LANES device::Scalar<T> load(int input) const { return inputs[input]; }
    SD_LANES device::Scalar<T> attribute(int index) const { return castValue<T>((*attributes)[index]); }
    SD_LANES void store(int output, device::Scalar<T> lanes) const { (*terms)[output] = lanes.value; }
    SD_LANES void store(int output, bool truth) const { (*terms)[output] = truth; }
  };

  using GroupInputs = std::array<Inputs, kLength>;
  using GroupTerms = std::array<Terms, kLength>;

  /// Staged math takes all the elements through its first two stages before any branch, so that they run interleaved.
  template <class Form>
  SD_LANES static GroupTerms computeStages(const GroupInputs& inputs) {
    using V = device::Scalar<T>;
    GroupTerms terms{};
    std::array<Pair<V>, kLength> prepared;
    std::array<decltype(Form::advance(Io(), prepared[0])), kLength> advanced;
    device::FastPathTest<V> everyday;
    SD_UNROLLED for (int i = 0; i < kLength; ++i) {
      const Io io{inputs[i], &terms[i]};
      prepared[i] = Form::Math::prepare(io.load(0));
      advanced[i] = Form::advance(io, prepared[i]);
      Form::testFastPath(everyday, io, prepared[i], advanced[i]);
    }
    if (everyday.allPassed()) [[likely]] {
      SD_UNROLLED for (int i = 0; i < kLength; ++i) Form::finish(Io{inputs[i], &terms[i]}, prepared[i], advanced[i]);
    } else {
      SD_UNROLLED for (int i = 0; i < kLength; ++i) Form::complete(Io{inputs[i], &terms[i]}, prepared[i], advanced[i]);
    }
    return terms;
  }

  template <class Form>
  SD_LANES static GroupTerms computeTerms(const GroupInputs& inputs, const Attributes& attributes) {
    using Math = typename Form::Math;
    GroupTerms terms{};
    if constexpr (device::HasForms<Math>) {
      const bool isShort = visitShortExponent(inputs[0][1], [&]<int Halves>(std::integral_constant<int, Halves>) {
        terms = computeTerms<typename Form::template With<typename Math::template Form<Halves>>>(inputs, attributes);
      });
      if (!isShort) terms = computeTerms<typename Form::template With<typename Math::General>>(inputs, attributes);
    } else if constexpr (device::Staged<Form, T>) {
      terms = computeStages<Form>(inputs);
    } else {
      SD_UNROLLED for (int i = 0; i < kLength; ++i) Form::complete(Io{inputs[i], &terms[i], &attributes});
    }
    return terms;
  }

  SD_LANES static void computeGroup(const Launch& launch, const Group& group, std::array<Sum, kLength>& sums) {
    std::array<Pack<T, kLength>, Step::kInputs> packs;
    SD_UNROLLED for (int input = 0; input < Step::kInputs; ++input) packs[input] =
        fetch<T, kLength>(launch, input, group);
    GroupInputs inputs;
    SD_UNROLLED for (int input = 0; input < Step::kInputs; ++input) {
      unpack(launch.operands[input], group, packs[input]);
      SD_UNROLLED for (int i = 0; i < kLength; ++i) inputs[i][input] = packs[input][i];
    }

    const GroupTerms terms = computeTerms<Step>(inputs, launch.attributes);

    SD_UNROLLED for (int output = 0; output < kMaxOutputs; ++output) {
      if ((Outputs >> output & 1) == 0) continue;
      Pack<Term, kLength> pack;
      SD_UNROLLED for (int i = 0; i < kLength; ++i) pack[i] = terms[i][output];
      if (CanSum && launch.operands[kMaxInputs + output].access == Access::Summed) {
        SD_UNROLLED for (int i = 0; i < kLength; ++i) sums[i] += static_cast<Sum>(i < group.count ? pack[i] : 0);
      } else {
        store(launch, kMaxInputs + output, group, pack);
      }
    }
  }

  template <int First, int Count>
  SD_LANES static Sum pairwiseSum(const std::array<Sum, kLength>& sums) {
    if constexpr (Count == 1) {
      return sums[First];
    } else {
      return pairwiseSum<First, Count / 2>(sums) + pairwiseSum<First + Count / 2, Count / 2>(sums);
    }
  }
};

}  // namespace sd::cuda
