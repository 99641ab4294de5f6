#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "sd/ListView.h"

namespace sd {

/// A regular file, open for reading.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  Long size() const { return size_; }
  /// Both refuse bytes that the file does not have.
  void requireBytes(Long offset, Long count) const;
  void read(Long offset, Long count, void* target) const;

 private:
  std::filesystem::path path_;
  Long size_;
  std::unique_ptr<std::FILE, decltype(&std::fclose)> stream_;
};

/// The file then has all the new bytes, one part after another, or else is as it was.
void replaceFile(const std::filesystem::path& file, ListView<ListView<uint8_t>> parts);

}  // namespace sd
