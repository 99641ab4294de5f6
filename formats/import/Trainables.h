// Which of an imported model's arrays are parameters. Its file does not say, so this goes by their use.
#pragma once

#include "graph/model/Model.h"

namespace sd::importers {

/// Marks as Trained the weights of products and look-up tables, the gains and biases of norms, slopes, and a bias that
/// is added to a product with a weight. The other variables may be buffers, and are marked Undecided.
void findParameters(graph::Model& model);

}  // namespace sd::importers
