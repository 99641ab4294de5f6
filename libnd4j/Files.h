#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "sd/ListView.h"

namespace sd {

/// Refuses anything but a regular file of at most `limit` bytes.
std::vector<uint8_t> readFile(const std::filesystem::path& file, Long limit);

/// The file then has all the new bytes, or else is as it was.
void replaceFile(const std::filesystem::path& file, ListView<uint8_t> bytes);

}  // namespace sd
