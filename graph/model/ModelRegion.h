#pragma once

#include "graph/model/Model.h"
#include "ops/formulas/Region.h"

namespace sd::graph {

/// A model as a region that a node owns. Its values are `inputs`, constants, and what its nodes compute from those.
class ModelRegion final : public ops::Region {
 public:
  ModelRegion(Model model, std::vector<int> inputs, std::vector<int> results);

  ops::Expressions emit(ops::Builder& builder, ListView<ops::Expression> inputs) const override;

 private:
  Model model_;
  std::vector<int> inputs_;
  std::vector<int> results_;
};

}  // namespace sd::graph
