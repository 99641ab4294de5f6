#pragma once

#include <variant>

#include "graph/FusedPass.h"

namespace sd::graph {

/// A recipe for one set of shapes on one device, with the memory that it runs in. One thread runs it at a time.
class Executable {
 public:
  /// The recipe must outlive it.
  Executable(const Recipe& recipe, const std::vector<NDArray>& sources, bool fuse);

  bool suits(const std::vector<NDArray>& sources) const;
  std::vector<NDArray> run(const std::vector<NDArray>& sources);

 private:
  /// Values whose lives do not meet share a buffer. A result's lasts to the end, and then goes to the caller too.
  struct Buffer {
    Long bytes;
    std::shared_ptr<std::byte> memory = {};
  };

  /// One of the two is set.
  struct Place {
    int source = kNone;
    int buffer = kNone;
  };

  void assignBuffers(const std::vector<Stage>& stages, const Listing& listing);
  void allocate();
  NDArray arrayOf(int value, const std::vector<NDArray>& sources) const;
  void run(const Instruction& instruction, const std::vector<NDArray>& sources) const;
  void run(const FusedPass& pass, const std::vector<NDArray>& sources) const;

  const Recipe& recipe_;
  Device device_;
  std::vector<Form> forms_;
  std::vector<int> results_;
  std::vector<std::variant<Instruction, FusedPass>> stages_;
  std::vector<Place> places_;
  std::vector<Buffer> buffers_;
  std::map<int, NDArray> movedConstants_;
};

/// Null if the recipe cannot be planned. Interpreting it then works, if only a shape was unknown, or names the fault.
std::unique_ptr<Executable> tryToPlan(const Recipe& recipe, const std::vector<NDArray>& sources, bool fuse);

}  // namespace sd::graph
