#pragma once

#include "graph/model/Model.h"

namespace sd::graph {

/// What the library's own layers need of the handles, and their users do not.
struct Internals {
  static const std::shared_ptr<SharedModel>& modelOf(const Variable& variable) { return variable.model_; }
  static const std::shared_ptr<SharedModel>& modelOf(const Graph& graph) { return graph.model_; }
  static int indexOf(const Variable& variable) { return variable.index_; }
  static Variable variableAt(std::shared_ptr<SharedModel> model, int index) { return {std::move(model), index}; }
  static Graph graphOf(std::shared_ptr<SharedModel> model) { return Graph(std::move(model)); }
  static PreparedGraph prepareStep(const std::shared_ptr<SharedModel>& model, const Request& request) {
    return {model, request, true};
  }

  /// Adds a node to the graph of the first input, and returns its outputs.
  static std::vector<Variable> addNode(const ops::OpDefinition& op, ListView<const Variable*> inputs,
                                       const ops::Parameters& parameters);

  /// Refuses a variable of another graph.
  static std::vector<int> indicesIn(const std::shared_ptr<SharedModel>& model, ListView<Variable> variables) {
    std::vector<int> indices;
    for (const Variable& variable : variables) {
      if (variable.model_ != model) refuse("'", variable.name(), "' belongs to another graph");
      indices.push_back(variable.index_);
    }
    return indices;
  }
};

}  // namespace sd::graph
