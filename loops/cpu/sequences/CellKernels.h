// The gates of recurrent cells, for this machine's instruction set.
#pragma once

#include "loops/kernels/Recurrence.h"

namespace sd::cpu {

/// Some units of one sequence at one step. A gate is the sum of its terms from the input and from the state.
struct CellRow {
  std::array<const void*, 4> fromInput;
  std::array<const void*, 4> fromState;
  const void* previous;
  /// An LSTM's, which is updated in place.
  void* cellState;
  void* output;
  Long units;
};

enum class CellStep {
  Lstm,
  Gru,
  /// For a GRU that resets first: the state times the reset gate, and then the step on the product with that.
  GruReset,
  GruAfterReset,
  WithTanh,
  WithRelu,
};

using CellKernel = void (*)(const CellRow& row);

CellKernel cellKernelFor(CellStep step, DataType type);

}  // namespace sd::cpu
