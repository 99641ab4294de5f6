#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// A graph that a node owns, such as a branch of an `if`. It is a formula given as data. Whatever it needs from outside
/// is among the node's inputs, so no pass has to look into it.
class Region {
 public:
  Region() = default;
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  virtual ~Region() = default;

  /// Emits the region's ops, and returns its results.
  virtual Expressions emit(Builder& builder, ListView<Expression> inputs) const = 0;
  /// Unless overridden, it runs the ops one by one.
  virtual std::vector<NDArray> run(ListView<NDArray> inputs, Device device) const;
  virtual int resultCount() const = 0;
  /// Whether it was made for an input of any rank.
  virtual bool takesAnyRank(int input) const = 0;

  /// Its results' shapes, as far as they follow.
  std::vector<PartialShape> infer(ListView<PartialShape> inputs) const;
};

}  // namespace sd::ops
