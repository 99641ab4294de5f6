// A functor's step on a few elements in a thread's registers. The dense and the general kernel share it, and so have
// the same bits.
#pragma once

#include "cuda/kernels/Pack.h"
#include "loops/math/Steps-inl.h"

namespace sd::cuda {

template <class Functor>
struct Unreversed : std::type_identity<Functor> {};

template <device::IsReversed Functor>
struct Unreversed<Functor> : std::type_identity<typename Functor::Unreversed> {};

/// The step that gives all the gradients that a functor has.
template <class Functor>
using AllGradients = device::Backward<Functor, true, (Functor::kInputs > 1 && !device::HasForms<Functor>)>;

/// Whether a functor is so short that memory, and not its math, limits its speed.
template <class Functor>
inline constexpr bool kIsCheap = Functor::kCost == 1;

/// Calls `visit(std::type_identity<Form>)` with the step to run where the second input is `y`.
template <class Step, class T, class Visit>
SD_LANES void visitForm([[maybe_unused]] T y, Visit visit) {
  using Math = typename Step::Math;
  if constexpr (device::HasForms<Math>) {
    const bool isShort = visitShortExponent(y, [&]<int Halves>(std::integral_constant<int, Halves>) {
      visit(std::type_identity<typename Step::template With<typename Math::template Form<Halves>>>());
    });
    if (!isShort) visit(std::type_identity<typename Step::template With<typename Math::General>>());
  } else {
    visit(std::type_identity<Step>());
  }
}

/// The outputs of a step that computes in T, for `Length` elements.
template <class Step, class T, int Length>
class Terms {
  using Math = typename Step::Math;
  using V = device::Scalar<T>;

 public:
  using Term = std::conditional_t<device::kGivesBool<Math>, uint8_t, T>;
  using Inputs = std::array<std::array<T, Step::kInputs>, Length>;
  using OwnAttributes = std::array<T, std::max(Math::kAttributes, 1)>;

  SD_LANES static OwnAttributes attributesAt(const double* all) {
    OwnAttributes own{};
    SD_UNROLLED for (int i = 0; i < Math::kAttributes; ++i) own[i] = castValue<T>(all[i]);
    return own;
  }

  SD_LANES Terms(const Inputs& inputs, const OwnAttributes& attributes) {
    if constexpr (device::Staged<Step, T>) {
      computeStages(inputs);
    } else {
      SD_UNROLLED for (int i = 0; i < Length; ++i) Step::complete(Io{inputs[i], &terms_[i], &attributes});
    }
  }

  template <class Stored = Term>
  SD_LANES Pack<Stored, Length> packed(int output) const {
    return Pack<Stored, Length>::of([&](int i) { return terms_[i][output]; });
  }

 private:
  struct Io {
    std::array<T, Step::kInputs> inputs;
    std::array<Term, kMaxOutputs>* terms;
    const OwnAttributes* attributes = nullptr;

    SD_LANES V load(int input) const { return inputs[input]; }
    SD_LANES V attribute(int index) const { return (*attributes)[index]; }
    SD_LANES void store(int output, V lanes) const { (*terms)[output] = lanes.value; }
    SD_LANES void store(int output, bool truth) const { (*terms)[output] = truth; }
  };

  /// Staged math takes all the elements through its first two stages before any branch, so that they run interleaved.
  SD_LANES void computeStages(const Inputs& inputs) {
    std::array<Pair<V>, Length> prepared;
    std::array<decltype(Step::advance(Io(), prepared[0])), Length> advanced;
    device::FastPathTest<V> everyday;
    SD_UNROLLED for (int i = 0; i < Length; ++i) {
      const Io io{inputs[i], &terms_[i]};
      prepared[i] = Math::prepare(io.load(0));
      advanced[i] = Step::advance(io, prepared[i]);
      Step::testFastPath(everyday, io, prepared[i], advanced[i]);
    }
    if (everyday.allPassed()) [[likely]] {
      SD_UNROLLED for (int i = 0; i < Length; ++i) Step::finish(Io{inputs[i], &terms_[i]}, prepared[i], advanced[i]);
    } else {
      SD_UNROLLED for (int i = 0; i < Length; ++i) Step::complete(Io{inputs[i], &terms_[i]}, prepared[i], advanced[i]);
    }
  }

  std::array<std::array<Term, kMaxOutputs>, Length> terms_{};
};

}  // namespace sd::cuda
