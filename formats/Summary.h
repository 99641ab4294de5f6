// A model in words.
#pragma once

#include "formats/import/ForeignGraph.h"

namespace sd::importers {

/// Its inputs, outputs, weights and ops, and what is unsupported. `foreign` is null for SameDiff's format.
std::string summaryOf(const graph::NamedModel& model, const ForeignGraph* foreign);

}  // namespace sd::importers
