#pragma once

#include <memory>
#include <vector>

#include "sd/NDArray.h"

namespace sd::graph {

/// The memory in which a run works and leaves its results. It outlasts the run, and serves plans for any shapes. One
/// thread has it at a time.
class Workspace {
 public:
  /// Gives each block at least its size. One is used again only if no handle on it is left.
  void provide(const std::vector<Long>& sizes, Device device);

  const std::shared_ptr<std::byte>& block(int index) const { return blocks_[index].memory; }

 private:
  struct Block {
    Long bytes = 0;
    std::shared_ptr<std::byte> memory = {};
    /// How many runs in a row have needed only a small part of it.
    int smallRuns = 0;
  };

  Device device_ = Device::host();
  std::vector<Block> blocks_;
};

}  // namespace sd::graph
