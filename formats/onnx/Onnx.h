// ONNX models.
#pragma once

#include "formats/import/Rule.h"

namespace sd::importers::onnx {

inline constexpr int kFirstOpset = 7;
inline constexpr int kLastOpset = 26;

ForeignGraph read(const ModelFile& file);

/// All of them, and those for images.
Rules rules();
Rules imageRules();

}  // namespace sd::importers::onnx
