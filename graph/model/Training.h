// Which of a graph's arrays an optimiser or a fit may change.
#pragma once

#include "graph/model/Model.h"

namespace sd::graph {

/// As Variable::training.
Training trainingOf(const Value& value);

/// Whether a value is a float variable, or a float constant that an imported file names.
bool isListed(const Value& value);

/// As Graph::setTrainable.
void setTrainable(NamedModel& model, std::string_view pattern, bool trainable);

/// For a value that has a float array. One that is to train becomes a variable.
void setTrainable(NamedModel& model, int index, bool trainable);

}  // namespace sd::graph
