// ONNX models.
#pragma once

#include "formats/import/Rule.h"

namespace sd::importers::onnx {

inline constexpr int kFirstOpset = 7;
inline constexpr int kLastOpset = 26;

ForeignGraph read(const ModelFile& file);

/// All of them, and those of each group that has a file of its own.
Rules rules();
Rules arrayRules();
Rules controlRules();
Rules imageRules();
Rules lossRules();
Rules quantizedRules();
Rules sequenceRules();

}  // namespace sd::importers::onnx
