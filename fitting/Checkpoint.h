// An optimiser's state as a file: a graph file that has only constants, and then a checksum of its bytes.
#pragma once

#include "fitting/Update.h"

namespace sd::fitting {

struct Checkpoint {
  struct Entry {
    NDArray value;
    Memory memory;
  };

  Rule rule;
  Long steps;
  std::map<std::string, Entry, std::less<>> entries;
  /// Version 1 has no checksum and no master copies, and is from before imported models had frozen variables.
  Long version = 2;

  void save(const std::filesystem::path& file) const;
  static Checkpoint load(const std::filesystem::path& file);
};

}  // namespace sd::fitting
