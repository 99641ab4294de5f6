// The functions that the solvers ask for, as formulas on the data. Each is derived when it is first needed.
#pragma once

#include <deque>

#include "fitting/RowSums.h"
#include "fitting/solvers/LevenbergMarquardt.h"

namespace sd::fitting {

class Objective {
 public:
  /// With `squared`, the formula gives residuals, and the loss is the sum of their squares.
  Objective(Formula formula, bool squared, const Data& data, Device device, const Vector& start);

  Precision precision() const { return precision_; }

  /// Both refer to this object.
  Loss loss();
  SumOfSquares sumOfSquares();

  /// Refuses if an op has no second derivative.
  void requireHessian();

  /// The number of elements of the formula's result, over all the data.
  double termCount();
  /// Any formula's result on the data, at the start.
  Vector evaluate(Formula formula);

  /// For batches: refuses if their rows are not independent at that point.
  void verifyAt(const Vector& point);

 private:
  /// It gives a column of results for each column of arguments.
  using Function = std::function<Matrix(const Matrix& arguments)>;
  using Directional = std::function<Matrix(const Vector& point, const Matrix& directions)>;
  using Derivation = ops::Expression (*)(Editor& editor, Formula& formula, const ops::Expression& loss);

  Formula derive(Derivation derivation) const;
  Function compiled(const Formula& formula);
  const Function& derived(Derivation derivation);
  /// For a derivation that takes a direction.
  const Directional& directional(Derivation derivation);

  /// For each column of points: the loss, and then the gradient.
  Matrix samplesAt(const Matrix& points);
  Sample sampleAt(const Vector& point);
  /// For each parameter, the step of a central difference.
  Vector differenceSteps(const Vector& point) const;
  Matrix hessianTimes(const Vector& point, const Matrix& directions);
  Matrix gradientDifferences(const Vector& point, const Matrix& directions);
  Linearization linearizeAt(const Vector& point, bool isLinear);

  Formula formula_;
  bool squared_;
  const Data& data_;
  /// The data at hand, in float64.
  graph::NamedArrays feeds_;
  Device device_;
  Vector start_;
  Precision precision_;
  std::optional<double> termCount_;
  std::optional<bool> hasHessian_;
  /// J^T J at the last point.
  std::optional<Curvature> gram_;
  std::map<Derivation, Function> functions_;
  std::map<Derivation, Directional> directionals_;
  std::deque<RowSums> rowSums_;
};

}  // namespace sd::fitting
