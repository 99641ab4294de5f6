// TensorFlow's frozen graphs: a binary GraphDef whose weights are constants.
#pragma once

#include "formats/import/Rule.h"

namespace sd::importers::tensorflow {

ForeignGraph read(const ModelFile& file);

/// Frozen, a batch norm is plain arithmetic. This finds its mean and variance there, and makes them constants.
void keepStatisticsConstant(ForeignGraph& graph);

/// All of them, and those of each group that has a file of its own.
Rules rules();
Rules arrayRules();
Rules imageRules();

}  // namespace sd::importers::tensorflow
