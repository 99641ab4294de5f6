// The attributes by which ONNX's convolutions and poolings place their windows.
#pragma once

#include "formats/import/Rule.h"

/// Those that all have, for a Rule.
#define SD_WINDOWS "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER kernel_shape pads strides "

namespace sd::importers::onnx {

schema::Convolution convolutionOf(const Node& n, const Expression& filters);
schema::Pool poolOf(const Node& n);

}  // namespace sd::importers::onnx
