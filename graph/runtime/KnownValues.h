#pragma once

#include <functional>
#include <map>

#include "graph/model/Model.h"
#include "libnd4j/PackedShape.h"

namespace sd::graph {

/// The elements that a planner knows: constants, and the shape arithmetic that follows from them and from shapes. The
/// layers of a network repeat one another's, so each distinct step is worked out once.
class KnownValues {
 public:
  explicit KnownValues(const Model& model) : model_(model), evaluated_(model.values.size()) {}

  /// Null if they are unknown.
  const std::shared_ptr<const NDArray>& operator[](int value) const {
    return evaluated_[value] != nullptr ? evaluated_[value] : model_.values[value].array;
  }

  /// Says whether all that the node reads is known. If so, it is the node in hand for the two functions below.
  bool consider(const Node& node, const std::function<const PackedShape&(int value)>& shapeOf);
  /// Each says whether the node's outputs are known now. The second takes only a few elements.
  bool recall(const Node& node);
  bool evaluate(const Node& node, ListView<PartialShape> inputs, const ops::Shapes& outputs);

 private:
  const Model& model_;
  std::vector<std::shared_ptr<const NDArray>> evaluated_;
  /// All that the outputs of the node in hand depend on.
  std::vector<Long> description_;
  std::map<std::vector<Long>, const Node*> steps_;
};

}  // namespace sd::graph
