// The backward pass, as more nodes.
#pragma once

#include <vector>

#include "graph/model/Model.h"

namespace sd::graph {

/// Appends the backward pass for the sum of the losses' elements, and returns each wanted value's gradient.
std::vector<int> differentiate(Model& model, const std::vector<int>& losses, const std::vector<int>& wanted);

/// A gradient that a value has before the pass; or with kNone, ones.
struct Seed {
  int value;
  int gradient = kNone;
};

/// For one section of a longer pass. A gradient is left in the type in which it adds up, and is kNone if nothing flows.
std::vector<int> propagate(Model& model, const std::vector<Seed>& seeds, const std::vector<int>& wanted);

}  // namespace sd::graph
