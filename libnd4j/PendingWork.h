// Work on a GPU that its caller has not waited for, and the arrays that it will write.
#pragma once

#include <atomic>
#include <exception>
#include <optional>
#include <vector>

#include "libnd4j/DeviceStreams.h"
#include "libnd4j/Mutex.h"
#include "sd/NDArray.h"

namespace sd {

/// Any thread may wait for it.
class PendingWork {
 public:
  /// What the work checks on the GPU, such as its indices.
  struct Checks {
    /// All zeros if the checks have passed.
    NDArray verdicts;
    /// Refuses if they have not.
    std::function<void()> verify;
  };

  /// The work is on the call's stream, before `end`. It keeps its `arrays` and `owner` until it has finished.
  PendingWork(std::shared_ptr<const DeviceEvent> end, std::vector<NDArray> arrays, std::shared_ptr<const void> owner,
              std::optional<Checks> checks);
  /// Waits, lest the work's memory be used again too early.
  ~PendingWork();
  PendingWork(const PendingWork&) = delete;
  PendingWork& operator=(const PendingWork&) = delete;

  /// The array as one that `work` writes.
  static NDArray resultOf(const std::shared_ptr<PendingWork>& work, const NDArray& array);
  /// The work that writes this array, or the one that it is a view of. Usually there is none.
  static PendingWork* writing(const NDArray& array);

  /// Each call refuses if the work failed, or if any did whose results it read.
  void wait();
  /// Whether the call may use the results without a wait, since it is on the same stream.
  bool canBeFollowed() const;
  /// For later kernels that must heed the checks. Null if there are none, or once the work has been waited for.
  const NDArray* verdicts() const { return checks_.has_value() ? &checks_->verdicts : nullptr; }

 private:
  void* stream_;
  /// The length of the chain of pending work that it ends. Each link keeps the arrays of the one before.
  std::atomic<int> depth_ = 1;
  Mutex mutex_;
  /// Null once it has been waited for.
  std::shared_ptr<const DeviceEvent> end_;
  std::vector<NDArray> arrays_;
  std::shared_ptr<const void> owner_;
  std::optional<Checks> checks_;
  std::exception_ptr failure_;
};

/// Waits for the work that writes the array, if there is any.
void waitFor(const NDArray& array);

/// Makes an array ready for the work that the call is about to queue.
void prepareForUse(const NDArray& array);

}  // namespace sd
