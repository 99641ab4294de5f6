// The general kernel's instructions that compute: each reads some slots and writes others, for a batch of groups. An
// output may have the slot of an input whose elements are as large.
#pragma once

#include "cuda/elementwise/Batch.h"
#include "cuda/elementwise/Terms.h"

namespace sd::cuda {

/// Out of line, so that the compiler takes the hundreds of these one at a time.
template <class Step, class T>
__device__ __noinline__ void runStep(std::array<Slot, kMaxInputs> inputs, std::array<Slot, kMaxOutputs> outputs,
                                     const double* allAttributes, uint32_t record, int groups) {
  // Long math has no use for a second copy of itself, unless it runs interleaved.
  constexpr bool kUnrolls = kIsCheap<typename Step::Math> ||
                            (sizeof(T) == 4 && (device::Staged<Step, T> || device::HasForms<typename Step::Math>));
  constexpr int kLength = kUnrolls ? kGroupLength : 1;
  using Term = typename Terms<Step, T, kLength>::Term;

  std::array<SlotCursor<T, kLength>, Step::kInputs> from;
  SD_UNROLLED for (int input = 0; input < Step::kInputs; ++input) from[input] = {inputs[input], record};
  std::array<SlotCursor<Term, kLength>, kMaxOutputs> to{{{outputs[0], record}, {outputs[1], record}}};
  const auto attributes = Terms<Step, T, kLength>::attributesAt(allAttributes);

  const T y = device::HasForms<typename Step::Math> ? SlotCursor<T, 1>(inputs[1], record).next()[0] : 0;
  visitForm<Step>(y, [&]<class Form>(std::type_identity<Form>) {
    SD_ROLLED for (int left = groups * kGroupLength; left > 0; left -= kLength) {
      typename Terms<Form, T, kLength>::Inputs values;
      SD_UNROLLED for (int input = 0; input < Step::kInputs; ++input) {
        const Pack<T, kLength> pack = from[input].next();
        SD_UNROLLED for (int i = 0; i < kLength; ++i) values[i][input] = pack[i];
      }
      const Terms<Form, T, kLength> terms(values, attributes);
      constexpr bool kHasTwoOutputs = Step::kWrites[1];
      SD_UNROLLED for (int output = 0; output < (kHasTwoOutputs ? 2 : 1); ++output) {
        if (!kHasTwoOutputs || outputs[output].bits != Slot::kNowhere) to[output].next() = terms.packed(output);
      }
    }
  });
}

template <class From, class To, class Function>
SD_DEVICE void mapSlot(Slot input, Slot output, uint32_t record, int groups, Function function) {
  SlotCursor<From> from(input, record);
  SlotCursor<To> to(output, record);
  SD_ROLLED for (int group = 0; group < groups; ++group) {
    const Pack<From, kGroupLength> pack = from.next();
    to.next() = Pack<To, kGroupLength>::of([&](int i) { return function(pack[i]); });
  }
}

__device__ __noinline__ inline void castSlot(DataType from, DataType to, Slot input, Slot output, uint32_t record,
                                             int groups) {
  visitType(from, [&]<class From>(std::type_identity<From>) {
    visitType(to, [&]<class To>(std::type_identity<To>) {
      mapSlot<From, To>(input, output, record, groups, [](From value) { return value; });
    });
  });
}

}  // namespace sd::cuda
