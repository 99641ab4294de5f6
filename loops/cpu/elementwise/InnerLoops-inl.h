// Turns a functor into inner loops for one instruction set.
#if defined(SD_INNER_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_INNER_LOOPS_INL_H
#undef SD_INNER_LOOPS_INL_H
#else
#define SD_INNER_LOOPS_INL_H
#endif

#include <algorithm>
#include <array>

#include "libnd4j/Cast.h"
#include "libnd4j/Memory.h"
#include "loops/cpu/elementwise/Prefetch.h"
#include "loops/lanes/Vector-inl.h"
#include "loops/math/Steps-inl.h"

SD_TARGET_BEGIN

/// The lanes at one position of a loop's dense blocks.
template <class Step, class V>
struct BlockIo {
  using T = ElementOf<V>;

  std::array<const T*, Step::kInputs> inputs;
  std::array<void*, kMaxOutputs> outputs;
  std::array<T, Step::Math::kAttributes> attributes;
  Long position;

  SD_LANES static BlockIo at(const void* const* givenInputs, void* const* givenOutputs, Long start) {
    BlockIo io{{}, {givenOutputs[0], givenOutputs[1]}, {}, start};
    for (int i = 0; i < Step::kInputs; ++i) io.inputs[i] = static_cast<const T*>(givenInputs[i]);
    for (int i = 0; i < Step::Math::kAttributes; ++i)
      io.attributes[i] = castValue<T>((*static_cast<const Attributes*>(givenInputs[Step::kInputs]))[i]);
    return io;
  }

  template <class W = V>
  SD_LANES BlockIo<Step, W> ahead(Long distance) const {
    return {inputs, outputs, attributes, position + distance};
  }

  /// The arrays, inputs first, are dealt out to `parts` in turn. This asks for those of one part.
  SD_LANES void prefetch(Long distance = cpu::kPrefetchBytes, int part = 0, int parts = 1) const {
    if constexpr (V::kLanes == 1) return;
    for (int i = 0; i < Step::kInputs; ++i) {
      if (!isUniform(i) && i % parts == part) cpu::prefetchAhead<sizeof(V)>(inputs[i] + position, distance);
    }
    for (int i = 0; i < kMaxOutputs; ++i) {
      if (Step::kWrites[i] && (Step::kInputs + i) % parts == part)
        cpu::prefetchAhead<sizeof(V)>(static_cast<T*>(outputs[i]) + position, distance);
    }
  }

  static constexpr bool isUniform(int input) { return (Step::Math::kUniformInputs >> input & 1) != 0; }

  SD_LANES V load(int input) const { return isUniform(input) ? V(*inputs[input]) : V::load(inputs[input] + position); }
  SD_LANES V attribute(int index) const { return attributes[index]; }
  SD_LANES void store(int output, V lanes) const { lanes.store(static_cast<T*>(outputs[output]) + position); }
  SD_LANES void store(int output, bool truth) const {
    static_cast<uint8_t*>(outputs[output])[position] = static_cast<uint8_t>(truth);
  }
};

/// Runs the last few elements as one full vector, padded with copies that lead down no slower path.
template <class T, int Lanes>
SD_OUTLINED void runPadded(InnerLoop loop, int inputCount, int uniformInputs, const void* attributes,
                           const void* const* inputs, void* const* outputs, Long start, Long count) {
  std::array<std::array<T, Lanes>, kMaxInputs + kMaxOutputs> blocks;
  std::array<const void*, kMaxInputs + 1> paddedInputs{};
  paddedInputs[inputCount] = attributes;
  std::array<void*, kMaxOutputs> paddedOutputs{};
  for (int i = 0; i < inputCount; ++i) {
    const bool uniform = (uniformInputs >> i & 1) != 0;
    const T* source = static_cast<const T*>(inputs[i]) + (uniform ? 0 : start);
    blocks[i].fill(*source);
    if (!uniform) std::copy_n(source, count, blocks[i].begin());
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
  auto io = BlockIo<Step, Scalar<T>>::at(inputs, outputs, 0);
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

/// The elements that pass through one stage before they enter the next.
inline constexpr Long kStageLength = 512;

/// What a stage leaves for the later ones: lanes of T, or pairs of them.
template <class T, bool Paired>
class StageBuffer {
 public:
  template <class Value>
  SD_LANES void put(Long index, const Value& value) {
    if constexpr (Paired) {
      value.high.store(&values_[index]);
      value.low.store(&values_[kStageLength + index]);
    } else {
      value.store(&values_[index]);
    }
  }

  template <class V>
  SD_LANES auto get(Long index) const {
    if constexpr (Paired) {
      return Pair<V>{V::load(&values_[index]), V::load(&values_[kStageLength + index])};
    } else {
      return V::load(&values_[index]);
    }
  }

 private:
  alignas(kCacheLine) std::array<T, (Paired ? 2 : 1) * kStageLength> values_;
};

/// Special values seldom come alone, so after one vector has failed its fast-path test the rest of the stage takes
/// none.
template <class Step, class V, class... Buffers>
SD_OUTLINED void completeStage(BlockIo<Step, V> io, Long from, Long length, const Buffers&... buffers) {
  for (Long i = from; i < length; i += V::kLanes) Step::complete(io.ahead(i), buffers.template get<V>(i)...);
}

/// Whether the values are all equal, as a broadcast operand's are. Their first stage is then needed only once.
template <class V>
SD_LANES bool areAllEqual(const ElementOf<V>* values, Long length) {
  if (values[0] != values[length - 1]) return false;
  const V first = values[0];
  for (Long i = 0; i < length; i += V::kLanes) {
    if (!all(V::load(values + i) == first)) return false;
  }
  return true;
}

template <class Step, class V, class... Earlier>
SD_LANES bool finishIfEveryday(const BlockIo<Step, V>& io, const Earlier&... earlier) {
  FastPathTest<V> everyday;
  Step::testFastPath(everyday, io, earlier...);
  if (!everyday.allPassed()) return false;
  Step::finish(io, earlier...);
  return true;
}

template <class Step, class V>
SD_LANES void runStages(const BlockIo<Step, V>& io, Long length) {
  using T = ElementOf<V>;
  StageBuffer<T, true> prepared;
  StageBuffer<T, !std::is_same_v<decltype(Step::advance(io, Pair<V>())), V>> advanced;
  // Memory keeps up best when it is asked evenly, so a gradient's stages share its five arrays.
  constexpr Long kDistance = kStageLength * sizeof(T);
  constexpr int kParts = Step::kInputs == 3 ? 3 : 1;
  const bool uniform = areAllEqual<V>(io.inputs[0] + io.position, length);
  if (uniform) {
    const Pair<V> shared = Step::Math::prepare(io.load(0));
    for (Long i = 0; i < length; i += V::kLanes) prepared.put(i, shared);
  } else {
    for (Long i = 0; i < length; i += V::kLanes) {
      io.ahead(i).prefetch(kDistance, 0, kParts);
      prepared.put(i, Step::Math::prepare(io.ahead(i).load(0)));
    }
  }
  Long done = 0;
  // With 32 registers, a forward op's last two stages fit one loop.
  for (; kIsAvx512 && Step::kInputs == 2 && done < length; done += V::kLanes) {
    if (uniform) io.ahead(done).prefetch(kDistance);
    const Pair<V> first = prepared.template get<V>(done);
    if (!finishIfEveryday<Step, V>(io.ahead(done), first, Step::advance(io.ahead(done), first))) [[unlikely]]
      break;
  }
  for (Long i = done; i < length; i += V::kLanes) {
    if (uniform) io.ahead(i).prefetch(kDistance, 0, kParts);
    io.ahead(i).prefetch(kDistance, 1, kParts);
    advanced.put(i, Step::advance(io.ahead(i), prepared.template get<V>(i)));
  }
  // A gradient's last stage has short chains and many values, so it takes one register at a time.
  using W = std::conditional_t<Step::kInputs == 3, LanesOf<T, 1>, V>;
  const auto last = io.template ahead<W>(0);
  for (Long i = done; i < length; i += W::kLanes) {
    last.ahead(i).prefetch(kDistance, 2, kParts);
    if (!finishIfEveryday<Step, W>(last.ahead(i), prepared.template get<W>(i), advanced.template get<W>(i)))
        [[unlikely]] {
      return completeStage(last, i, length, prepared, advanced);
    }
  }
}

template <class Step, class T>
void vectorLoop(const void* const* inputs, void* const* outputs, Long count) {
  using V = LanesOf<T, 2, std::conditional_t<Step::Math::kSharesFloat64Code, double, T>>;
  auto io = BlockIo<Step, V>::at(inputs, outputs, 0);
  while (io.position + V::kLanes <= count) {
    Long done = V::kLanes;
    if constexpr (!Staged<Step, T>) {
      if (!kIsAvx512 || Step::Math::kCost > cpu::kCheapCost) io.prefetch();
      Step::complete(io);
    } else if (!Step::shortcut(io)) {
      done = std::min(count - io.position, kStageLength) / V::kLanes * V::kLanes;
      runStages(io, done);
    }
    io.position += done;
  }
  if constexpr (V::kLanes > 1 && Step::Math::kCost == 1) {
    for (Long i = 0; i < count - io.position; ++i) Step::complete(io.template ahead<Scalar<T>>(i));
  } else if constexpr (V::kLanes > 1) {
    if (io.position == count) return;
    const void* attributes = Step::Math::kAttributes > 0 ? inputs[Step::kInputs] : nullptr;
    runPadded<T, V::kLanes>(&vectorLoop<Step, T>, Step::kInputs, Step::Math::kUniformInputs, attributes, inputs,
                            outputs, io.position, count - io.position);
  }
}

template <class Step, class T>
void formLoop(const void* const* inputs, void* const* outputs, Long count) {
  using Math = typename Step::Math;
  InnerLoop loop = &vectorLoop<typename Step::template With<typename Math::General>, T>;
  visitShortExponent(*static_cast<const T*>(inputs[1]), [&]<int Halves>(std::integral_constant<int, Halves>) {
    loop = &vectorLoop<typename Step::template With<typename Math::template Form<Halves>>, T>;
  });
  loop(inputs, outputs, count);
}

template <class Functor, class T>
void forwardLoop(const void* const* inputs, void* const* outputs, Long count) {
  if constexpr (IsReversed<Functor>) {
    const std::array swapped{inputs[1], inputs[0]};
    forwardLoop<typename Functor::Unreversed, T>(swapped.data(), outputs, count);
  } else if constexpr (HasForms<Functor>) {
    formLoop<Forward<Functor>, T>(inputs, outputs, count);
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
  } else if constexpr (HasForms<Functor>) {
    formLoop<Backward<Functor, true, false>, T>(inputs, outputs, count);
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
constexpr Kernels makeKernels(TypeList<T...> /*computeTypes*/) {
  Kernels kernels{.resultType = Functor::kResultType, .cost = Functor::kCost, .gradientReads = Functor::kGradientReads};
  (addLoops<Functor, T>(kernels), ...);
  return kernels;
}

SD_TARGET_END

#endif
