// Which values of a model need something that is unsupported.
#pragma once

#include "importers/ForeignGraph.h"

namespace sd::importers {

/// On one line.
std::string listed(ListView<std::string> things);

/// Follows what each node and source lacks to all the values that are computed from it.
graph::Omissions omissionsOf(const ForeignGraph& foreign);

}  // namespace sd::importers
