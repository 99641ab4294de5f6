// The arithmetic on attention's scores, for this machine's instruction set. A row of scores has room for whole strips.
#pragma once

#include "loops/cpu/sequences/Blocks.h"

namespace sd::cpu {

/// What a softmax has seen of its row so far. Its weights are e^(score - largest).
template <class T>
struct RunningSoftmax {
  T largest = -std::numeric_limits<T>::infinity();
  T sum = 0;
};

/// One query's part of a mask.
struct MaskRow {
  /// Null if there is no mask.
  const std::byte* first;
  Long stride;
  bool isBool;
};

template <class T>
struct ScoreKernels {
  /// How many of the first `count` keys are left, if those at the end that the mask hides are dropped. At least
  /// `known`.
  Long (*visibleKeys)(const MaskRow& mask, Long known, Long count);
  /// Applies the mask, from the key `firstKey`, to `count` scores. Where a bool is false, a score becomes `masked`.
  void (*applyMask)(const MaskRow& mask, Long firstKey, Long count, T masked, T* scores);
  /// Makes weights of `count` further scores in each row. Each row's `shrinkage` is the factor for its earlier weights.
  void (*weigh)(Matrix<T> scores, Long rows, Long count, RunningSoftmax<T>* states, T* shrinkage);
  void (*scale)(T* row, Long count, T factor);
  /// Turns the gradients of a row's weights, which add up to 1, into those of its scores.
  void (*goBack)(const T* weights, T* gradients, Long count);
};

template <class T>
const ScoreKernels<T>& scoreKernels();

}  // namespace sd::cpu
