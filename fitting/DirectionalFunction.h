// Runs a derivative along many directions at one point, as a Hessian or a Jacobian needs.
//
// What does not depend on the direction runs once. A product of the data with something that does depend on it would
// read all the data again for each direction. So the formula is cut at those products: the stage before one runs for a
// batch of directions, and one matrix product then serves them all.
#pragma once

#include "fitting/Formula.h"
#include "fitting/solvers/Problem.h"

namespace sd::fitting {

class DirectionalFunction {
 public:
  /// The data must outlive it.
  DirectionalFunction(const Formula& formula, const graph::NamedArrays& data, Device device);

  /// A column of results for each column of directions.
  Matrix operator()(const Vector& point, const Matrix& directions);

 private:
  using Arrays = std::map<int, NDArray>;

  /// The product of a matrix that is the same for all directions with a vector or a matrix that is not.
  struct Product {
    int matrix;
    int other;
    int output;
    bool matrixIsLeft;
    bool transposesMatrix;

    static std::optional<Product> of(const graph::Model& model, const graph::Node& node,
                                     const std::vector<bool>& varies);
    /// `others` has a first axis for the directions, as the result does.
    NDArray run(const NDArray& fixed, const NDArray& others) const;
  };

  /// Nodes that run for one direction at a time, and then the products that read their results.
  struct Stage {
    /// By value: the names of the placeholders for what comes from outside, and of the outputs.
    std::map<int, std::string> inputs = {};
    std::map<int, std::string> outputs = {};
    std::string arguments = {};
    std::optional<graph::PreparedGraph> prepared = {};
    std::vector<Product> products = {};

    /// `nodes` are the places of the stage's own nodes, which then read `inputs` from placeholders.
    void prepare(Formula formula, const std::vector<size_t>& nodes);
  };

  void moveTo(const Vector& point);
  /// Each value that passes between stages, with a first axis for the directions.
  Arrays runStages(const NDArray& directions) const;

  const graph::NamedArrays& data_;
  Device device_;
  int direction_;
  int result_;
  /// Gives what is the same for all directions.
  Stage shared_;
  std::vector<Stage> stages_;
  Vector point_;
  std::optional<NDArray> arguments_;
  Arrays fixed_;
  /// How many directions run together. It is known once one has run.
  Long batch_ = 1;
};

}  // namespace sd::fitting
