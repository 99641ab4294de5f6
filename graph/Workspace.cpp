#include "graph/Workspace.h"

namespace sd::graph {
namespace {

/// Reading a count orders nothing. Dropping the copy does, so whoever let go before has finished with the memory.
bool isLastHandle(const std::shared_ptr<std::byte>& memory) { return std::shared_ptr(memory).use_count() == 2; }

}  // namespace

void Workspace::provide(const std::vector<Long>& sizes, Device device) {
  // One huge batch should not keep its memory for ever.
  constexpr int kMostSmallRuns = 64;
  if (std::exchange(device_, device) != device) blocks_.clear();
  blocks_.resize(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    Block& block = blocks_[i];
    block.smallRuns = sizes[i] < block.bytes / 4 ? block.smallRuns + 1 : 0;
    if (isLastHandle(block.memory) && sizes[i] <= block.bytes && block.smallRuns < kMostSmallRuns) continue;
    block = {};
    const NDArray array = NDArray::uninitialized(ShapeInfo(DataType::UINT8, {sizes[i]}), device);
    block = {sizes[i], {std::make_shared<NDArray>(array), static_cast<std::byte*>(array.buffer())}};
  }
}

}  // namespace sd::graph
