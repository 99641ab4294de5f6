#include "graph/Workspace.h"

#include <atomic>

namespace sd::graph {

void Workspace::provide(const std::vector<Long>& sizes, Device device) {
  // One huge batch should not keep its memory for ever.
  constexpr int kMostSmallRuns = 64;
  if (std::exchange(device_, device) != device) blocks_.clear();
  blocks_.resize(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    Block& block = blocks_[i];
    block.smallRuns = sizes[i] < block.bytes / 4 ? block.smallRuns + 1 : 0;
    if (block.memory.use_count() == 1 && sizes[i] <= block.bytes && block.smallRuns < kMostSmallRuns) continue;
    block = {};
    const NDArray array = NDArray::uninitialized(ShapeInfo(DataType::UINT8, {sizes[i]}), device);
    block = {sizes[i], {std::make_shared<NDArray>(array), static_cast<std::byte*>(array.buffer())}};
  }
  // Whoever let go of a result has finished with its memory.
  std::atomic_thread_fence(std::memory_order_acquire);
}

}  // namespace sd::graph
