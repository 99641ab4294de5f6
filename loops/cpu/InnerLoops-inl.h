// Turns a functor into inner loops for one instruction set.
#if defined(SD_INNER_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_INNER_LOOPS_INL_H
#undef SD_INNER_LOOPS_INL_H
#else
#define SD_INNER_LOOPS_INL_H
#endif

#include <algorithm>
#include <array>

#include "loops/Job.h"
#include "loops/lanes/Vector-inl.h"
#include "loops/math/Steps-inl.h"

SD_TARGET_BEGIN

/// The lanes at one position of a loop's dense blocks.
template <class Step, class V>
struct BlockIo {
  using T = ElementOf<V>;
  static constexpr bool kInRegisters = false;

  std::array<const T*, Step::kInputs> inputs;
  std::array<void*, kMaxOutputs> outputs;
  Long position;

  SD_LANES BlockIo(const void* const* givenInputs, void* const* givenOutputs, Long start)
      : outputs{givenOutputs[0], givenOutputs[1]}, position(start) {
    for (int i = 0; i < Step::kInputs; ++i) inputs[i] = static_cast<const T*>(givenInputs[i]);
  }

  SD_LANES V load(int input) const { return V::load(inputs[input] + position); }
  SD_LANES void store(int output, V lanes) const { lanes.store(static_cast<T*>(outputs[output]) + position); }
  SD_LANES void store(int output, bool truth) const {
    static_cast<uint8_t*>(outputs[output])[position] = static_cast<uint8_t>(truth);
  }
};

/// Runs the last few elements as one full vector, padded with copies that lead down no slower path.
template <class T, int Lanes>
SD_OUTLINED void runPadded(InnerLoop loop, int inputCount, const void* const* inputs, void* const* outputs, Long start,
                           Long count) {
  std::array<std::array<T, Lanes>, kMaxInputs + kMaxOutputs> blocks;
  std::array<const void*, kMaxInputs> paddedInputs{};
  std::array<void*, kMaxOutputs> paddedOutputs{};
  for (int i = 0; i < inputCount; ++i) {
    const T* source = static_cast<const T*>(inputs[i]) + start;
    blocks[i].fill(*source);
    std::copy_n(source, count, blocks[i].begin());
    paddedInputs[i] = blocks[i].data();
  }
  for (int i = 0; i < kMaxOutputs; ++i)
    paddedOutputs[i] = outputs[i] == nullptr ? nullptr : blocks[kMaxInputs + i].data();
  loop(paddedInputs.data(), paddedOutputs.data(), Lanes);
  for (int i = 0; i < kMaxOutputs; ++i) {
    if (outputs[i] != nullptr) std::copy_n(blocks[kMaxInputs + i].begin(), count, static_cast<T*>(outputs[i]) + start);
  }
}

/// For integers and truth values, where Highway lacks operations that the compiler can vectorise.
template <class Step, class T>
void scalarLoop(const void* const* inputs, void* const* outputs, Long count) {
  BlockIo<Step, Scalar<T>> io(inputs, outputs, 0);
  // Blocks are either apart or the same, so no iteration depends on another.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (Long i = 0; i < count; ++i) {
    io.position = i;
    Step::complete(io);
  }
}

/// The elements that pass through a first stage before they enter the second.
inline constexpr Long kStageLength = 256;

/// Special values seldom come alone, so after one failed attempt the rest of the stage makes none.
template <class Step, class V, class Prepared>
SD_OUTLINED void completeStage(BlockIo<Step, V> io, const Prepared* prepared, Long steps) {
  for (Long i = 0; i < steps; ++i, io.position += V::kLanes) Step::complete(io, prepared[i]);
}

template <class Step, class T>
void vectorLoop(const void* const* inputs, void* const* outputs, Long count) {
  using V = LanesOf<T, std::conditional_t<Step::Math::kSharesFloat64Code, double, T>>;
  BlockIo<Step, V> io(inputs, outputs, 0);
  if constexpr (!Staged<Step, decltype(io)>) {
    for (; io.position + V::kLanes <= count; io.position += V::kLanes) Step::complete(io);
  } else {
    std::array<decltype(Step::prepare(io)), kStageLength / V::kLanes> prepared;
    while (io.position + V::kLanes <= count) {
      const Long steps = std::min(count - io.position, kStageLength) / V::kLanes;
      BlockIo ahead = io;
      for (Long i = 0; i < steps; ++i, ahead.position += V::kLanes) prepared[i] = Step::prepare(ahead);
      Long done = 0;
      for (; done < steps && Step::attempt(io, prepared[done]); ++done) io.position += V::kLanes;
      if (done < steps) completeStage(io, &prepared[done], steps - done);
      io.position = ahead.position;
    }
  }
  if constexpr (V::kLanes > 1 && Step::Math::kCost == 1) {
    for (BlockIo<Step, Scalar<T>> rest(inputs, outputs, io.position); rest.position < count; ++rest.position) {
      Step::complete(rest);
    }
  } else if constexpr (V::kLanes > 1) {
    if (io.position == count) return;
    runPadded<T, V::kLanes>(&vectorLoop<Step, T>, Step::kInputs, inputs, outputs, io.position, count - io.position);
  }
}

template <class Functor, class T>
void forwardLoop(const void* const* inputs, void* const* outputs, Long count) {
  if constexpr (IsReversed<Functor>) {
    const std::array swapped{inputs[1], inputs[0]};
    forwardLoop<typename Functor::Unreversed, T>(swapped.data(), outputs, count);
  } else if constexpr (std::floating_point<T> && !kGivesBool<Functor>) {
    vectorLoop<Forward<Functor>, T>(inputs, outputs, count);
  } else {
    scalarLoop<Forward<Functor>, T>(inputs, outputs, count);
  }
}

template <class Functor, class T>
void gradientLoop(const void* const* inputs, void* const* outputs, Long count) {
  if constexpr (IsReversed<Functor>) {
    const std::array swappedInputs{inputs[1], inputs[0], inputs[2]};
    const std::array swappedOutputs{outputs[1], outputs[0]};
    gradientLoop<typename Functor::Unreversed, T>(swappedInputs.data(), swappedOutputs.data(), count);
  } else if (Functor::kInputs == 1 || outputs[1] == nullptr) {
    vectorLoop<Backward<Functor, true, false>, T>(inputs, outputs, count);
  } else if constexpr (Functor::kInputs > 1) {
    if (outputs[0] == nullptr) return vectorLoop<Backward<Functor, false, true>, T>(inputs, outputs, count);
    vectorLoop<Backward<Functor, true, true>, T>(inputs, outputs, count);
  }
}

template <class Functor, class T>
constexpr void addLoops(Kernels& kernels) {
  if constexpr (kComputesIn<Functor, T>) kernels.forward[kDataTypeOf<T>] = &forwardLoop<Functor, T>;
  if constexpr (std::floating_point<T> && kDifferentiable<Functor>) {
    kernels.gradients[kDataTypeOf<T>] = &gradientLoop<Functor, T>;
  }
}

template <class Functor, class... T>
constexpr Kernels makeKernels(int row, TypeList<T...> /*computeTypes*/) {
  Kernels kernels{
      .resultType = Functor::kResultType, .cost = Functor::kCost, .gradientReads = Functor::kGradientReads, .row = row};
  (addLoops<Functor, T>(kernels), ...);
  return kernels;
}

SD_TARGET_END

#endif
