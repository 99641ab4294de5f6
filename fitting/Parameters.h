// The fitted variables as one float64 vector.
#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

class Parameters {
 public:
  void add(const graph::Variable& variable, const NDArray& value);

  Vector start() const;
  /// Each variable gets its part, rounded to its type.
  void set(const Vector& point) const;
  void restore() const { assign(starts); }
  /// A view of a variable's part.
  NDArray partOf(const Vector& all, size_t index) const;

  /// The point that the variables hold after `set`. Refuses an element that overflows its type.
  Vector rounded(const Vector& point) const;
  /// That of the coarsest type among the variables.
  double epsilon() const;

  std::vector<std::string> names;
  std::vector<NDArray> starts;
  Long size = 0;

 private:
  void assign(const std::vector<NDArray>& values) const;

  std::vector<graph::Variable> variables_;
  /// Where each variable's part begins.
  std::vector<Long> offsets_;
};

}  // namespace sd::fitting
