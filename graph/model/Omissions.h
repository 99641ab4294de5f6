// The values of a file that a load leaves out, because they need something that sdops does not support.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sd/ListView.h"

namespace sd::graph {

/// Things such as "the op Conv".
using Unsupported = std::set<std::string>;

/// A file's node or source: the values that it needs and gives, and what is unsupported in itself.
struct Dependency {
  std::vector<std::string_view> inputs;
  /// An empty name stands for none.
  std::vector<std::string_view> outputs;
  Unsupported lacks;
};

struct Omissions {
  /// Values that need the same unsupported things.
  struct Group {
    /// The unsupported things, on one line.
    std::string needs;
    std::vector<std::string> names;
  };

  /// Follows each unsupported thing to all the values that are computed from it, also round cycles.
  static Omissions of(ListView<Dependency> dependencies, ListView<std::string_view> fileOutputs);

  /// All the things, on one line.
  std::string listed() const;
  /// Refuses a name that was left out, and says what its value needs.
  void requireKept(std::string_view name) const;

  std::vector<std::string> unsupported;
  std::vector<Group> groups;
  /// The file's outputs that are among the values.
  std::vector<std::string> outputs;
};

}  // namespace sd::graph
