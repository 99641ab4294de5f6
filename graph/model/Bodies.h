// Builds the regions of if_else, loop and scan. A body is a graph of its own, which may read the graphs around it.
#pragma once

#include "graph/model/Model.h"
#include "ops/BuiltIns.h"

namespace sd::graph {

/// The model to which a node with these inputs belongs: `model`, or a body inside it that has one of them.
std::shared_ptr<SharedModel> innermostOf(std::shared_ptr<SharedModel> model, ListView<const Variable*> inputs);

/// The variable's index in the model. One from outside a body is captured. Refuses one of another graph.
int indexIn(const std::shared_ptr<SharedModel>& model, const Variable& variable);

/// A node of control flow that is being built. Its inputs are those of ops/declarable/control/Control.h.
struct ControlCall {
  Graph graph;
  ops::BuiltIn op;
  std::vector<Variable> inputs;
  Long states = 0;

  /// A graph whose `inputs()` are the body's arguments, until it captures a value.
  Graph newBody() const;

  struct BuiltBody {
    Graph graph;
    std::vector<Variable> results;
  };

  /// Adds the node, and returns its outputs.
  std::vector<Variable> finish(ListView<BuiltBody> bodies) const;
};

}  // namespace sd::graph
