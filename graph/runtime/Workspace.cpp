#include "graph/runtime/Workspace.h"

#include <algorithm>

#include <bit>
#include "libnd4j/HostHeap.h"
#include "libnd4j/Memory.h"

namespace sd::graph {
namespace {

/// The runs that a block, and a whole workspace, outlast without being needed.
constexpr Long kMostRunsWithoutABlock = 64;
constexpr Long kMostRunsWithoutAWorkspace = 512;

/// Reading a count orders nothing. Dropping the copy does, so whoever let go before has finished with the memory.
bool isLastHandle(const std::shared_ptr<std::byte>& memory) { return std::shared_ptr(memory).use_count() == 2; }

}  // namespace

void Workspace::startRun(Device device) {
  if (device != device_) release();
  device_ = device;
  if (queuedEnd_ != nullptr) queuedEnd_->holdBackStream();
  queuedEnd_ = nullptr;
  ++runs_;
}

void Workspace::leaveQueued(std::shared_ptr<const DeviceEvent> end) {
  queuedEnd_ = std::move(end);
  queuedStream_ = *StreamScope::current();
}

bool Workspace::isFree() const {
  return queuedEnd_ == nullptr || (StreamScope::current() != nullptr && *StreamScope::current() == queuedStream_) ||
         queuedEnd_->hasPassed();
}

Replay& Workspace::replayOf(const std::shared_ptr<const void>& plan) {
  if (const auto found = replays_.find(plan); found != replays_.end()) return found->second;
  std::erase_if(replays_, [](const auto& entry) { return entry.first.expired(); });
  return replays_[plan];
}

const std::shared_ptr<std::byte>& Workspace::take(int block, Long size) {
  if (block >= std::ssize(choices_)) choices_.resize(block + 1);
  choose(choices_[block], size, block > 0);
  return choices_[block].front().memory;
}

void Workspace::choose(std::vector<Block>& blocks, Long size, bool isResult) const {
  std::erase_if(blocks, [&](const Block& block) {
    const bool isStale = runs_ - block.lastNeeded > kMostRunsWithoutABlock;
    if (isStale) discard(block);
    return isStale || !isLastHandle(block.memory);
  });
  auto chosen = std::ranges::find_if(
      blocks, [&](const Block& block) { return size <= block.bytes && (!isResult || block.bytes - size <= size); });
  if (chosen == blocks.end()) {
    // The spare blocks then differ by factors of two, and take at most twice the largest together.
    std::erase_if(blocks,
                  [&](const Block& block) { return block.bytes < size && (!isResult || block.bytes > size / 2); });
    // A decoder's results grow a little with each token, and fresh pages are dear.
    const Long bytes =
        roundUp(size, std::clamp<Long>(static_cast<Long>(std::bit_floor(static_cast<size_t>(size))) / 8, 1, 64 << 10));
    const NDArray array = NDArray::uninitialized(ShapeInfo(DataType::UINT8, {bytes}), device_);
    blocks.push_back({bytes, {std::make_shared<NDArray>(array), static_cast<std::byte*>(array.buffer())}});
    chosen = blocks.end() - 1;
  }
  if (size >= chosen->bytes / 4) chosen->lastNeeded = runs_;
  if (chosen != blocks.begin()) std::swap(*chosen, blocks.front());
}

void Workspace::discard(const Block& block) const {
  if (device_.isHost() && isLastHandle(block.memory)) discardPages(block.memory.get(), block.bytes);
}

void Workspace::release() {
  try {
    if (queuedEnd_ != nullptr) std::exchange(queuedEnd_, nullptr)->wait();
  } catch (const Error&) {
    // The device has failed, which the run's own caller hears.
  }
  replays_.clear();
  for (const std::vector<Block>& blocks : choices_) {
    for (const Block& block : blocks) discard(block);
  }
  choices_.clear();
}

WorkspacePool::Lease::Lease(WorkspacePool& pool) : pool_(pool) {
  const std::scoped_lock lock(pool.mutex_);
  const auto free = std::ranges::find_if(pool.idle_, [](const Entry& entry) { return entry.workspace.isFree(); });
  held_.splice(held_.end(), pool.idle_, free == pool.idle_.end() ? pool.idle_.emplace(free) : free);
}

WorkspacePool::Lease::~Lease() {
  std::list<Entry> stale;
  {
    const std::scoped_lock lock(pool_.mutex_);
    std::list<Entry>& idle = pool_.idle_;
    held_.front().lastRun = ++pool_.runs_;
    idle.splice(idle.begin(), held_);
    while (pool_.runs_ - idle.back().lastRun > kMostRunsWithoutAWorkspace)
      stale.splice(stale.end(), idle, std::prev(idle.end()));
  }
  for (Entry& entry : stale) entry.workspace.release();
}

}  // namespace sd::graph
