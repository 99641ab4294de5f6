// The functions that the solvers ask for, as formulas on the data. Each is derived when it is first needed.
#pragma once

#include <deque>

#include "fitting/RowSums.h"
#include "fitting/solvers/Lbfgs.h"
#include "fitting/solvers/LevenbergMarquardt.h"

namespace sd::fitting {

class Objective {
 public:
  /// With `squared`, the formula gives residuals, and the loss is the sum of their squares.
  Objective(Formula formula, bool squared, const Data& data, Device device, const Vector& start);

  Precision precision() const { return precision_; }

  double lossAt(const Vector& point);
  Sample sampleAt(const Vector& point);
  Linearization linearizeAt(const Vector& point);

  /// False if an op has no second derivative.
  bool hasHessian();
  Curvature hessianAt(const Vector& point);

  /// The number of elements of the formula's result, over all the data.
  double termCount();
  /// Any formula's result on the data, at the start.
  Vector evaluate(Formula formula);

  /// For batches: refuses if their rows are not independent at that point.
  void verifyAt(const Vector& point);

 private:
  /// It gives a column of results for each column of arguments.
  using Function = std::function<Matrix(const Matrix& arguments)>;
  using Derivation = ops::Expression (*)(Editor& editor, const Formula& formula, const ops::Expression& loss);

  const Function& derived(Derivation derivation);
  Formula derive(Derivation derivation) const;
  Function compiled(const Formula& formula);
  /// The function at the point, along each column.
  Matrix along(Derivation derivation, const Vector& point, const Matrix& directions);
  Curvature curvatureOf(Derivation derivation, const Vector& point);

  Formula formula_;
  bool squared_;
  const Data& data_;
  Device device_;
  Vector start_;
  Precision precision_;
  std::optional<double> termCount_;
  std::map<Derivation, Function> functions_;
  std::deque<RowSums> rowSums_;
};

}  // namespace sd::fitting
