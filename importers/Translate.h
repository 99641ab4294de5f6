#pragma once

#include "importers/Rule.h"

namespace sd::importers {

/// Applies the rules. What they lack is added to the graph's list; if that is not empty, the model is incomplete.
graph::NamedModel translate(ForeignGraph& foreign, Rules rules);

}  // namespace sd::importers
