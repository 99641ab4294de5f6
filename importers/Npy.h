// What the sdops command needs of .npy files, beyond sd/Npy.h.
#pragma once

#include <utility>
#include <vector>

#include "sd/Npy.h"

namespace sd {

using NpyFiles = std::vector<std::pair<std::filesystem::path, NDArray>>;

/// Saves every array, or else leaves every file as it was.
SD_EXPORT void saveNpyFiles(const NpyFiles& files);

}  // namespace sd
