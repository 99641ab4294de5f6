// The threads that run one call, and how they share its tasks.
#pragma once

#include <algorithm>
#include <atomic>

#include "libnd4j/InlineVector.h"
#include "libnd4j/Memory.h"
#include "loops/cpu/threads/FloatMode.h"
#include "loops/cpu/threads/Helper.h"
#include "loops/kernels/BusyThreads.h"
#include "loops/kernels/Kernel.h"

namespace sd::cpu {

/// The work, in additions, for which waking one more thread pays.
inline constexpr Long kWorkPerThread = 1 << 16;
/// The same, for one that is awake.
inline constexpr Long kWorkPerBusyThread = 1 << 13;

/// Up to this many threads, a team takes no heap.
inline constexpr size_t kInlineThreads = 64;

/// As many threads as pay for `elements` of `cost` additions each, in at most `tasks` pieces.
struct TeamSize {
  TeamSize(Long elements, Long cost, Long tasks)
      : shares(elements / std::max(Long{1}, (BusyThreads::areBusy() ? kWorkPerBusyThread : kWorkPerThread) / cost)),
        size(std::min(shares, tasks) > 1 ? static_cast<int>(std::min<Long>({shares, tasks, usableThreads()})) : 1) {}

  /// The work, in units that each pay for a thread.
  Long shares;
  int size;
};

class Team {
 public:
  /// A team has fewer threads than wanted if the limit has fallen since.
  explicit Team(const TeamSize& wanted) : shares_(wanted.shares), size_(wanted.size > 1 ? recruit(wanted.size) : 1) {}

  int size() const { return size_; }

  /// Calls `work(0)`, and `work(member)` on each helper that arrives before that has returned. So any member must be
  /// ready to do it all, as with Tasks.
  template <class Work>
  void run(const Work& work) {
    const auto call = [](const void* context, int member) {
      const StandardFloatMode mode;
      (*static_cast<const Work*>(context))(member);
    };
    size_ == 1 ? call(&work, 0) : runWithHelpers(call, &work);
  }

 private:
  /// Starts the helpers that are missing, and returns how many of `wanted` threads this caller may have.
  static int recruit(Long wanted);
  void runWithHelpers(void (*work)(const void*, int), const void* context) const;

  Long shares_;
  int size_;
};

/// Numbered tasks for a team. Each member starts on a range of its own, which keeps an array in the same caches from
/// call to call, and then helps with the others' ranges.
class Tasks {
 public:
  Tasks(const Team& team, Long count) : count_(count), ranges_(team.size()) {
    for (int member = 0; team.size() > 1 && count > 0 && member < team.size(); ++member) ranges_.emplace();
  }

  /// Whether whoever takes a task is likely to take the next too.
  bool continuesAfter(Long task) const {
    const Long size = std::max<Long>(static_cast<Long>(ranges_.size()), 1);
    return count_ * divideUp((task + 1) * size, count_) / size != task + 1;
  }

  /// Members call this within Team::run. It returns when all tasks have been taken.
  template <class Task>
  void share(int member, Task task) {
    if (ranges_.size() == 0) {
      for (Long i = 0; i < count_; ++i) task(i);
      return;
    }
    const auto size = static_cast<Long>(ranges_.size());
    for (Long turn = 0; turn < size; ++turn) {
      const Long range = (member + turn) % size;
      const Long first = count_ * range / size;
      const Long end = count_ * (range + 1) / size;
      // Taking tasks stalls the stores in flight, so a member takes several at a time.
      const Long batch = divideUp(end - first, kBatchesPerRange);
      for (Long start = 0; (start = first + ranges_[range].taken.fetch_add(batch)) < end;) {
        for (Long i = start; i < std::min(start + batch, end); ++i) task(i);
      }
    }
  }

 private:
  static constexpr Long kBatchesPerRange = 16;

  struct alignas(kCacheLine) Range {
    std::atomic<Long> taken = 0;
  };

  Long count_;
  InlineVector<Range, kInlineThreads> ranges_;
};

/// Calls `work(task, member)` for each task. The member's number tells which scratch memory is its own.
template <class Work>
void shareTasks(Team& team, Long tasks, const Work& work) {
  Tasks all(team, tasks);
  team.run([&](int member) { all.share(member, [&](Long task) { work(task, member); }); });
}

/// The same, with a team for these tasks alone.
template <class Work>
void shareTasks(const TeamSize& size, Long tasks, const Work& work) {
  Team team(size);
  shareTasks(team, tasks, work);
}

/// Calls `work(task)` for each, on as many threads as pay.
template <class Work>
void shareTasks(Long tasks, Long elements, Long cost, const Work& work) {
  shareTasks(TeamSize(elements, cost, tasks), tasks, [&](Long task, int /*member*/) { work(task); });
}

}  // namespace sd::cpu
