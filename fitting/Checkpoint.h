// An optimiser's state as a file: a graph file that has only constants.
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

  void save(const std::filesystem::path& file) const;
  static Checkpoint load(const std::filesystem::path& file);
};

}  // namespace sd::fitting
