#include "libnd4j/PendingWork.h"

#include <algorithm>
#include <utility>

#include "libnd4j/ArrayInternals.h"

namespace sd {
namespace {

/// The deleter of a result's owner, by which the result knows its work.
struct PendingOwner {
  std::shared_ptr<PendingWork> work;
  std::shared_ptr<void> memory;

  void operator()(void* /*first*/) { *this = {}; }
};

}  // namespace

PendingWork::PendingWork(std::shared_ptr<const DeviceEvent> end, std::vector<NDArray> arrays,
                         std::shared_ptr<const void> owner, std::optional<Checks> checks)
    : stream_(*StreamScope::current()),
      end_(std::move(end)),
      arrays_(std::move(arrays)),
      owner_(std::move(owner)),
      checks_(std::move(checks)) {
  for (const NDArray& array : arrays_) {
    if (const PendingWork* earlier = writing(array)) depth_ = std::max<int>(depth_, earlier->depth_ + 1);
  }
}

PendingWork::~PendingWork() {
  try {
    if (end_ != nullptr) end_->wait();
  } catch (const std::exception&) {
    // The process is ending, or the device has failed, which the next call on it reports.
  }
}

NDArray PendingWork::resultOf(const std::shared_ptr<PendingWork>& work, const NDArray& array) {
  void* first = ArrayInternals::firstOf(array);
  return {first, array.shape(), array.device(), {first, PendingOwner{work, ArrayInternals::ownerOf(array)}}};
}

PendingWork* PendingWork::writing(const NDArray& array) {
  const PendingOwner* owner = std::get_deleter<PendingOwner>(ArrayInternals::ownerOf(array));
  return owner == nullptr ? nullptr : owner->work.get();
}

void PendingWork::wait() {
  const std::scoped_lock lock(mutex_);
  if (end_ != nullptr) {
    end_->wait();
    try {
      for (const NDArray& array : arrays_) waitFor(array);
      if (checks_.has_value()) checks_->verify();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    end_ = nullptr;
    depth_ = 0;
    arrays_.clear();
    checks_.reset();
    owner_ = nullptr;
  }
  if (failure_ != nullptr) std::rethrow_exception(failure_);
}

/// The handle of a thread's own stream names another stream on each thread.
bool PendingWork::canBeFollowed() const {
  constexpr int kLongestChain = 16;
  void* const* stream = StreamScope::current();
  return depth_ > 0 && depth_ < kLongestChain && stream != nullptr && *stream == stream_ &&
         stream_ != deviceStreams().ownStream();
}

void waitFor(const NDArray& array) {
  if (PendingWork* work = PendingWork::writing(array)) work->wait();
}

void prepareForUse(const NDArray& array) {
  if (PendingWork* work = PendingWork::writing(array); work != nullptr && !work->canBeFollowed()) work->wait();
}

}  // namespace sd
