// What the parameters of a recurrent layer mean, and one step of it as a formula.
#pragma once

#include "loops/kernels/Recurrence.h"
#include "ops/formulas/Expression.h"

namespace sd::ops {

/// With ND4J's numbers, and ONNX's formulas in two numbers, alpha and beta.
enum class Activation : Long {
  Tanh,
  Relu,
  Sigmoid,
  Affine,
  LeakyRelu,
  ThresholdedRelu,
  ScaledTanh,
  HardSigmoid,
  Elu,
  Softsign,
  Softplus,
};

/// A view of schema::Recurrent:
///
/// - `gates` has the place of each gate in the weights, if those are not in the order of Cell.
/// - `activations` has those of the gates, of the candidate and of an LSTM's output; a plain cell has just one.
///   A second direction may have its own after those. `slopes` has an alpha and a beta for each.
/// - `clip` bounds what goes into the gates, and `cellClip` an LSTM's cell state. 0 stands for no bound.
/// - With `couplesGates`, an LSTM forgets as much as it takes in.
class CellSettings {
 public:
  /// Refuses parameters that are out of range.
  explicit CellSettings(const schema::Recurrent& parameters);

  const schema::Recurrent& p;
  const Cell cell;
  std::array<int, 4> places{0, 1, 2, 3};

  static int activationsOf(Cell cell) { return cell == Cell::Lstm ? 3 : cell == Cell::Gru ? 2 : 1; }
  Activation activationAt(Long direction, int number) const;
  /// The activation's alpha, for `which` 0, or its beta.
  double slopeAt(Long direction, int number, size_t which) const;
  /// Whether the kernel has this cell.
  bool isUsual() const;

  /// One direction's arrays.
  struct Layer {
    Long direction;
    /// [gates * units, units], and [gates * units].
    Expression weights;
    Expression bias;
    /// An LSTM's [3, units], for its input, forget and output gates.
    std::optional<Expression> peepholes;
  };

  /// The next states, each [batch, units]. `inputs` has the input's terms of the gates.
  std::vector<Expression> step(const Layer& layer, const Expression& inputs,
                               const std::vector<Expression>& states) const;

 private:
  size_t indexOf(Long direction, int number) const;
  Expression activated(const Expression& x, Long direction, int number) const;
  Expression gate(const Expression& x, Long direction, int number = 0) const;
  std::vector<Expression> lstmStep(const Layer& layer, const Expression& sums, const Expression& cellState) const;
  Expression gruStep(const Layer& layer, const Expression& inputs, const Expression& previous) const;
};

}  // namespace sd::ops
