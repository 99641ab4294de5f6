#pragma once

#include "graph/model/Model.h"
#include "ops/formulas/Region.h"

namespace sd::graph {

/// Emits what a model's results need, with the expressions `given` for the values `inputs` that are no constants.
ops::Expressions emitModel(const Model& model, ListView<int> inputs, const std::vector<int>& results,
                           ops::Builder& builder, ListView<ops::Expression> given);

/// A model as a region that a node owns. Its values are `inputs`, constants, and what its nodes compute from those.
class ModelRegion final : public ops::Region {
 public:
  /// How deep regions may nest in a file.
  static constexpr int kMostDepth = 32;

  /// Refuses a model whose results need a placeholder that is no input, or a user's op.
  ModelRegion(NamedModel model, std::vector<std::string> inputNames, std::vector<std::string> resultNames);

  const NamedModel& model() const { return model_; }
  const std::vector<std::string>& inputNames() const { return inputNames_; }
  const std::vector<std::string>& resultNames() const { return resultNames_; }

  ops::Expressions emit(ops::Builder& builder, ListView<ops::Expression> inputs) const override;
  int resultCount() const override { return static_cast<int>(results_.size()); }
  bool takesAnyRank(int input) const override {
    return input < std::ssize(inputs_) && !model_.values[inputs_[input]].extents.has_value();
  }

 private:
  NamedModel model_;
  std::vector<std::string> inputNames_;
  std::vector<std::string> resultNames_;
  std::vector<int> inputs_;
  std::vector<int> results_;
};

}  // namespace sd::graph
