#pragma once

#include "cuda/runtime/Runtime.h"
#include "loops/kernels/Kernel.h"

namespace sd::cuda {

/// A prepared kernel that queues its work on the call's stream.
class GpuKernel : public PreparedKernel {
 public:
  void launch(const Bindings& bindings) const final {
    const DeviceScope scope(device_);
    queue(bindings);
    finish();
  }

 protected:
  explicit GpuKernel(const Operands& operands) : device_(operands.device) { canBeCaptured = true; }

  Device device() const { return device_; }
  virtual void queue(const Bindings& bindings) const = 0;

 private:
  Device device_;
};

template <class Description, class Prepared>
using GpuRegistration = Registration<Description, Prepared, Backend::Cuda>;

}  // namespace sd::cuda
