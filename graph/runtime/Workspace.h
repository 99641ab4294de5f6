#pragma once

#include <list>
#include <map>
#include <memory>
#include <vector>

#include "libnd4j/Mutex.h"
#include "loops/program/Replay.h"
#include "sd/NDArray.h"

namespace sd::graph {

/// The memory in which a run works and leaves its results. A workspace outlasts the run, and serves plans for any
/// shapes. One thread has it at a time.
class Workspace {
 public:
  /// The arena is block 0, and this block has a GPU's verdicts. The later ones have results.
  static constexpr int kVerdictBlock = 1;

  /// The run's work on the call's stream follows any that an earlier run has left queued.
  void startRun(Device device);
  /// For a run that returns before its work on the call's stream has reached `end`.
  void leaveQueued(std::shared_ptr<const DeviceEvent> end);
  /// Whether a run on the call's stream could start without waiting for another stream.
  bool isFree() const;

  /// The captured launches of a plan in this memory. They go when the plan has gone.
  Replay& replayOf(const std::shared_ptr<const void>& plan);

  /// The memory of a block, with at least that size. A caller may keep a result, so
  /// that gets at most twice its size. Memory is used again only if no handle on it is left.
  const std::shared_ptr<std::byte>& take(int block, Long size);

  /// Waits for what is queued, and gives all its memory back to the system.
  void release();

 private:
  struct Block {
    Long bytes = 0;
    std::shared_ptr<std::byte> memory = {};
    /// The last run that needed a good part of it.
    Long lastNeeded = 0;
  };

  /// Puts a block for `size` bytes in front.
  void choose(std::vector<Block>& blocks, Long size, bool isResult) const;
  void discard(const Block& block) const;

  Device device_ = Device::host();
  Long runs_ = 0;
  /// For each index: this run's block, and then spare ones for runs of other sizes.
  std::vector<std::vector<Block>> choices_;
  std::map<std::weak_ptr<const void>, Replay, std::owner_less<>> replays_;
  /// The end of the last run that was left queued, and its stream.
  std::shared_ptr<const DeviceEvent> queuedEnd_;
  void* queuedStream_ = nullptr;
};

/// A workspace for each of the runs that go on at once. Those that only a burst of runs needed are released.
class WorkspacePool {
  struct Entry {
    Workspace workspace;
    Long lastRun = 0;
  };

 public:
  /// A workspace that no other thread has.
  class Lease {
   public:
    explicit Lease(WorkspacePool& pool);
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    Workspace& workspace() { return held_.front().workspace; }

   private:
    WorkspacePool& pool_;
    std::list<Entry> held_;
  };

 private:
  Mutex mutex_;
  Long runs_ = 0;
  /// The last used comes first.
  std::list<Entry> idle_;
};

}  // namespace sd::graph
