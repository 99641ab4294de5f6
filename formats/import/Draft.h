// The model that rules write into.
#pragma once

#include "graph/model/Model.h"
#include "ops/formulas/Expression.h"

namespace sd::importers {

/// Short lists of integers are worked out as soon as they follow, which tells later nodes their ranks and extents.
/// Floats never are, since any may need a gradient.
class Draft final : public ops::Builder {
 public:
  ops::Expressions apply(const ops::OpDefinition& op, ListView<ops::Expression> inputs,
                         const ops::Parameters& parameters, ListView<ops::Expression> likes) override;
  ops::Expression constant(const NDArray& array) override;
  PartialShape shapeOf(int value) const override { return model_.values[value].shape(); }

  /// The values that are added from now on, and get no name, are named after this.
  void startNode(std::string_view name) { stem_ = name; }
  ops::Expression add(graph::Value value);
  /// A value that has a name already gets a twin, which is returned.
  ops::Expression named(const ops::Expression& value, std::string_view name);

  /// The model has the named values, and what they need.
  graph::NamedModel finish(graph::Omissions omissions) &&;

 private:
  graph::Model model_;
  std::string_view stem_;
  /// For each value.
  std::vector<std::string_view> stems_;
};

}  // namespace sd::importers
