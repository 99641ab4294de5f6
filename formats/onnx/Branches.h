// The graphs that an ONNX node has as attributes.
#pragma once

#include "formats/onnx/TensorReader.h"

namespace sd::importers::onnx {

/// Reads a GraphProto that lies in `depth` nodes. Its captures are the names that it uses and does not define.
Branch readBranch(std::string_view message, TensorReader& tensors, int depth);

/// Appends the captures of the node's branches to its inputs, and gives every branch that one list.
void captureOuterValues(ForeignNode& node);

}  // namespace sd::importers::onnx
