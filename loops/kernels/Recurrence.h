// The CPU's kernel for the steps of a recurrent layer, once the products with all its inputs have been taken.
#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// The gates are in PyTorch's order: input, forget, candidate and output in an LSTM; reset, update and candidate in a
/// GRU.
enum class Cell : Long { Lstm, Gru, Plain };

constexpr int gatesOf(Cell cell) { return cell == Cell::Lstm ? 4 : cell == Cell::Gru ? 3 : 1; }
constexpr int statesOf(Cell cell) { return cell == Cell::Lstm ? 2 : 1; }

/// It has the usual activations. The outputs are dense: [steps, batch, directions, units], and then each last state.
struct Recurrence {
  static constexpr std::string_view kName = "recurrence";

  enum Input {
    kGates,    ///< the inputs' terms of the gates: [steps, batch, directions, gates, units]
    kWeights,  ///< the strips of a PackedFactor of [directions * gates, units, units]
    kBias,     ///< added to the products with those: [directions, gates, units]
    kLengths,  ///< int64 [batch]
    kStates,   ///< the first output, and then an LSTM's first cell state: [directions, batch, units]
  };

  /// float32 or float64.
  DataType type;
  Cell cell;
  /// Where each gate lies along the axis of gates.
  std::array<int, 4> places;
  /// Whether the first direction runs from the last step to the first. A second one runs the other way.
  bool backwards;
  /// Whether a GRU's reset gate scales the state, and not the state's product.
  bool resetsFirst;
  /// Whether a plain cell has a ReLU in place of its tanh.
  bool rectifies;
  std::optional<WeightUse> weightUse = {};

  Need needOf(int operand) const {
    if (operand == kWeights && weightUse.has_value()) return {.layout = Layout::Any};
    return {operand == kLengths ? DataType::INT64 : type};
  }
};

}  // namespace sd
