// Attention and recurrent layers by plain loops.
#pragma once

#include "support/Geometry.h"

namespace sd::test {

/// An array's element at an index of the shape to which it broadcasts.
Value broadcastAt(const Elements& array, const Extents& index);

struct PlainAttention {
  /// Each is [batch, heads, tokens, width]. The keys and the values may have fewer heads.
  NDArray queries;
  NDArray keys;
  NDArray values;
  std::optional<NDArray> mask = {};
  bool causal = false;
  /// The keys before the first query's own.
  Long past = 0;
  double scale = 0;

  Arrays inputs() const;
  Args arguments() const { return {.t = {scale}, .b = {static_cast<char>(causal)}}; }
  /// A query that sees no key gets zeros.
  NDArray result(DataType type) const;
};

struct PlainRecurrence {
  enum class Cell { Lstm, Gru, Rnn };

  Cell cell;
  /// x, the two weights and their biases; and then perhaps the first states, the lengths and the peepholes.
  Arrays inputs;
  bool backwards = false;
  bool resetsFirst = false;
  double clip = 0;

  /// `array` makes one of a shape.
  static PlainRecurrence draw(Cell cell, Long steps, Long batch, Long units, Random& random,
                              const std::function<NDArray(const Extents&)>& array);

  std::string op() const { return cell == Cell::Lstm ? "lstm_layer" : cell == Cell::Gru ? "gru_layer" : "rnn_layer"; }
  Args arguments() const;
  Arrays results(DataType type) const;
};

}  // namespace sd::test
