#pragma once

#include <filesystem>

namespace sd {

/// The cores' worth of time that the process's control groups allow it, in version 1 or 2; infinity if none has a
/// limit. `root` is where `proc` and the mounts that it lists are.
double cpuQuota(const std::filesystem::path& root = "/");

}  // namespace sd
