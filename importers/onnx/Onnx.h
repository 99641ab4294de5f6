// ONNX models.
#pragma once

#include <filesystem>

#include "importers/Rule.h"

namespace sd::importers::onnx {

inline constexpr int kFirstOpset = 7;
inline constexpr int kLastOpset = 26;

/// `folder` has the model's external data, if it came from a file.
ForeignGraph read(std::string_view bytes, const std::optional<std::filesystem::path>& folder);

Rules rules();

}  // namespace sd::importers::onnx
