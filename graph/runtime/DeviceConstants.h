#pragma once

#include <map>
#include <memory>

#include "libnd4j/Mutex.h"
#include "sd/NDArray.h"

namespace sd::graph {

/// The copies on GPUs of a graph's constants, so that all its plans share one. A copy lasts while a plan has it.
class DeviceConstants {
 public:
  /// The constant must outlive this.
  std::shared_ptr<const NDArray> copyOf(const NDArray& constant, Device device) {
    const std::scoped_lock lock(mutex_);
    std::weak_ptr<const NDArray>& known = copies_[{&constant, device.index()}];
    std::shared_ptr<const NDArray> copy = known.lock();
    if (copy == nullptr) known = copy = std::make_shared<const NDArray>(constant.to(device));
    return copy;
  }

 private:
  Mutex mutex_;
  std::map<std::pair<const NDArray*, int>, std::weak_ptr<const NDArray>> copies_;
};

}  // namespace sd::graph
