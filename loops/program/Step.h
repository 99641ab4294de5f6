// One launch of a program, with all that is known of it before a run.
#pragma once

#include "loops/program/Recording.h"

namespace sd {

/// A run's array for one of a program's inputs. If it has a weight, that has the elements.
struct ProgramInput {
  const NDArray* array;
  Weight* weight = nullptr;
};

/// The memory of one run.
struct RunMemory {
  ListView<ProgramInput> inputs;
  /// The arena, and then a block for each result. Each starts on a cache line.
  ListView<std::byte*> blocks;
  /// The last packed weight that a step used.
  mutable std::shared_ptr<const PackedFactor> lastPacked = {};
};

/// Where an operand's element at index 0 lies in a run.
struct Place {
  enum class Kind { Nowhere, Block, Input, Constant };

  Kind kind = Kind::Nowhere;
  /// Of the block or the input.
  int index = 0;
  /// In bytes. A constant's is its address.
  Long offset = 0;
  /// Only for a constant.
  Weight* weight = nullptr;
};

/// A prepared kernel, and the places of its operands.
struct PlacedKernel {
  std::string_view name;
  std::unique_ptr<PreparedKernel> kernel = {};
  std::vector<Place> operands = {};
};

struct Step {
  PlacedKernel main;
  /// Its offset in the arena.
  Long scratch = 0;
  std::optional<WeightUse> weightUse = {};
  /// The two parts of an epilogue. Either may have no kernel.
  PlacedKernel elements = {};
  PlacedKernel rows = {};
  Extents domain = {};
  /// The domain's axis that has the columns of an epilogue's blocks. It is negative for a unit axis in front.
  int columnAxis = 0;
  /// The origins of the instructions whose work the step does.
  std::vector<int> origins = {};

  void run(const RunMemory& memory) const;
};

}  // namespace sd
