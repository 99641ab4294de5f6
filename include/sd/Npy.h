// Arrays in NumPy's .npy files. bfloat16 is the type '<V2', as ml_dtypes writes it.
#pragma once

#include <filesystem>
#include <utility>
#include <vector>

#include "sd/NDArray.h"

namespace sd {

/// Takes versions 1 to 3, in either byte order. The array has the file's order, 'c' or 'f'.
SD_EXPORT NDArray loadNpy(const std::filesystem::path& file);

/// A failed save leaves the old file whole.
SD_EXPORT void saveNpy(const std::filesystem::path& file, const NDArray& array);

using NpyFiles = std::vector<std::pair<std::filesystem::path, NDArray>>;

/// Saves every array, or else leaves every file as it was.
SD_EXPORT void saveNpyFiles(const NpyFiles& files);

}  // namespace sd
