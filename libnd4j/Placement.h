#pragma once

#include "libnd4j/ArrayInternals.h"
#include "libnd4j/PendingWork.h"
#include "libnd4j/Refuse.h"
#include "sd/NDArray.h"

namespace sd {

/// A scalar stays on the host, from where it travels as a kernel argument.
inline NDArray placed(const NDArray& array, Device device) {
  return (array.lengthOf() == 1 && array.device().isHost()) || !hasElements(array) ? array : array.to(device);
}

/// Works out where a call runs, and refuses arrays that are in different places. It waits for the results of a queued
/// run. Null arrays are passed over.
class Placement {
 public:
  /// A host scalar can travel to any device, and an array without elements is nowhere.
  void addInput(const NDArray* array) {
    if (array != nullptr && hasElements(*array) && (array->lengthOf() > 1 || !array->device().isHost()))
      addOutput(array);
  }

  void addOutput(const NDArray* array) {
    if (array == nullptr) return;
    if (!array->device().isHost()) prepareForUse(*array);
    if (first_ == nullptr || first_->isEmpty()) {
      first_ = array;
    } else if (array->device() != first_->device() && !array->isEmpty()) {
      refuse("the arrays are on different devices: ", first_->shape(), " is on ", first_->device(), ", and ",
             array->shape(), " on ", array->device());
    }
  }

  Device device() const { return first_ == nullptr ? Device::host() : first_->device(); }

 private:
  const NDArray* first_ = nullptr;
};

}  // namespace sd
