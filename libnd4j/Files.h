#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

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

/// Whether the file's name ends in `extension`, such as ".onnx", in any letter case.
bool hasExtension(const std::filesystem::path& file, std::string_view extension);

/// Refuses to write the format `extension` (".fb" or ".npy") under a name that stands for another format, or through a
/// link to such a name.
void requireSuitableName(const std::filesystem::path& file, std::string_view extension);

using ByteSink = std::function<void(ListView<uint8_t>)>;

struct NewFile {
  std::filesystem::path path;
  /// Gives the sink the file's bytes, part by part.
  std::function<void(const ByteSink&)> write;
};

/// Afterwards every file has all its new bytes, or else every file is as it was. `extension` is their format, for
/// `requireSuitableName`.
void replaceFiles(ListView<NewFile> files, std::string_view extension);

}  // namespace sd
