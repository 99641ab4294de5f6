#pragma once

#include <functional>
#include <map>

#include "formats/export/OnnxGraph.h"
#include "ops/formulas/Expression.h"

namespace sd::exporters {

using ops::BuiltIn;
using ops::Expression;

/// Thrown for a call that ONNX cannot express. `detail` ends the sentence "the op X has no ONNX form".
struct NoForm {
  std::string detail = {};
};

/// An ONNX node's inputs. An empty one is left out.
using Inputs = std::vector<std::optional<Expression>>;

/// Turns each op that it is given into ONNX nodes: by the op's form if it has one, and else by its formula.
class Exporter final : public ops::Builder {
 public:
  static Exporter& of(const Expression& expression) { return static_cast<Exporter&>(*expression.builder); }

  ops::Expressions apply(const ops::OpDefinition& op, ListView<Expression> inputs, const ops::Parameters& parameters,
                         ListView<Expression> likes) override;
  Expression constant(const NDArray& array) override;
  PartialShape shapeOf(int value) const override { return model.values[value].shape(); }

  Expression add(graph::Value value);
  std::vector<Expression> addNode(std::string_view op, const Inputs& inputs, Attributes attributes,
                                  ListView<PartialShape> results);
  /// A branch or a body. `emit` gets its arguments, and returns its results.
  Subgraph subgraph(ListView<PartialShape> arguments,
                    const std::function<ops::Expressions(std::vector<Expression>)>& emit);

  /// The inputs of the node of the current graph that computes the value, if that node has this op.
  std::vector<Expression> inputsOfMaker(const Expression& value, std::string_view op);
  void requireOpset(int opset) { model.opset = std::max(model.opset, opset); }

  OnnxModel model;

 private:
  ops::Expressions translate(const ops::OpDefinition& op, ListView<Expression> inputs,
                             const ops::Parameters& parameters, ListView<PartialShape> results);

  OnnxGraph* graph_ = &model.graph;
  /// For each computed value, its node's place in its graph.
  std::map<int, size_t> makers_;
  /// How many forms and formulas are being translated inside one another.
  int depth_ = 0;
};

}  // namespace sd::exporters
