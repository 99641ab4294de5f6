#pragma once

#include "graph/model/Model.h"
#include "ops/formulas/Expression.h"

namespace sd::graph {

/// Turns formulas into nodes over a model's values. A subclass says where the new ones go.
class NodeBuilder : public ops::Builder {
 public:
  explicit NodeBuilder(Model& values) : model(values) {}

  ops::Expressions apply(const ops::OpDefinition& op, ListView<ops::Expression> inputs,
                         const ops::Parameters& parameters, ListView<ops::Expression> likes) override;
  ops::Expression constant(const NDArray& array) final;
  PartialShape shapeOf(int value) const final { return model.values[value].shape(); }

  std::vector<ops::Expression> expressionsOf(ListView<int> values);

 protected:
  virtual int addValue(Value value) = 0;
  virtual void addNode(Node node) = 0;

  Model& model;
};

}  // namespace sd::graph
