#pragma once

#include "graph/model/Model.h"

namespace sd::fitting {

/// The float values with an array into which a gradient flows from the losses, in the graph's order.
std::vector<int> arraysBehind(const graph::Model& model, const std::vector<int>& losses);

/// The variables among those. Refuses if there are none.
std::vector<int> variablesBehind(const graph::Model& model, const std::vector<int>& losses);

/// Refuses to train unless the list of undecided variables is empty.
void requireDecided(const std::vector<std::string>& undecided);

}  // namespace sd::fitting
