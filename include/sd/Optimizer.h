// Training by steps on batches. docs/fitting.md has the formulas.
#pragma once

#include "sd/Graph.h"

namespace sd::fitting {

/// How a gradient becomes a step. The defaults are PyTorch's.
struct Rule {
  enum class Kind : int { Sgd = 0, Adam = 1 };

  Kind kind = Kind::Adam;
  double rate = 1e-3;
  /// For Adam, that is beta1.
  double momentum = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  /// Each step first shrinks the variables by this times the rate.
  double weightDecay = 0;
  /// Gradients whose joint Euclidean norm is larger are scaled down to this. 0 sets no limit.
  double clipNorm = 0;

  static Rule sgd(double rate, double momentum = 0) { return {Kind::Sgd, rate, momentum}; }
  static Rule adam(double rate = 1e-3) { return {.rate = rate}; }
  static Rule adamW(double rate = 1e-3, double weightDecay = 0.01) {
    return {.rate = rate, .weightDecay = weightDecay};
  }
};

/// A handle: copies share the state, and steps take turns. What is refused changes no weight and no state.
class SD_EXPORT Optimizer {
 public:
  /// Over the float variables that the loss depends on. The loss is the sum of its elements. It follows
  /// Graph::setTrainable, and takes no step while one of the variables is undecided.
  Optimizer(const graph::Variable& loss, const Rule& rule);
  /// Over arrays that require a gradient.
  Optimizer(const graph::NamedArrays& tracked, const Rule& rule);

  /// For a graph: runs it, and updates its variables in place. Returns the loss before the step, and refuses if that or
  /// a gradient is not finite.
  double step(const graph::NamedArrays& feeds = {});
  /// Likewise for tracked arrays. It calls `loss.backward()` itself.
  double step(const NDArray& loss);

  Long steps() const;
  double rate() const;
  void setRate(double rate);
  /// A frozen variable keeps its value and its state.
  void setFrozen(std::string_view name, bool frozen = true);

  /// A checkpoint: the variables' values and states, the rule, and which are frozen, under a checksum. A failed save
  /// leaves the old file whole.
  void save(const std::filesystem::path& file) const;
  /// The checkpoint must have this optimiser's names, types and shapes.
  void load(const std::filesystem::path& file);

 private:
  class Trainer;
  std::shared_ptr<Trainer> trainer_;
};

}  // namespace sd::fitting
