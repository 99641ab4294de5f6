#pragma once

#include "formats/export/OnnxGraph.h"

namespace sd::exporters {

/// The part of a model that its outputs need, in ONNX's ops. Dropouts and batch norms take their form for inference.
OnnxModel toOnnx(const graph::NamedModel& model);

}  // namespace sd::exporters
