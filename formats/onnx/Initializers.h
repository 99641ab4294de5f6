// Gives each parameter and each statistic of an ONNX model an array of its own.
#pragma once

#include <set>

#include "formats/import/ForeignGraph.h"

namespace sd::importers::onnx {

/// Parts the initializers that PyTorch's exporters have merged because they were equal, and makes constants of the
/// batch norms' statistics. The graph's sources are its initializers. One that is among `inputs` may be fed, so it
/// still reaches all its readers.
void sortOutInitializers(ForeignGraph& graph, const std::set<std::string_view>& inputs);

}  // namespace sd::importers::onnx
