#include "loops/kernels/Kernel.h"

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Refuse.h"
#include "loops/kernels/Product.h"

namespace sd {

bool Need::isMetBy(const Tensor& tensor, Device device) const {
  if (type != DataType::INHERIT && tensor.dataType() != type) return false;
  if (layout == Layout::Any) return true;
  if (tensor.device != device || (tensor.offset & (alignment * sizeOf(tensor.dataType()) - 1)) != 0) return false;
  if (layout == Layout::Strided || (tensor.shape.isDense() && (layout == Layout::Dense || device.isHost())))
    return true;
  return layout == Layout::Matrices && matricesOf(tensor).has_value();
}

void PreparedKernel::launchOn(const Box& /*box*/, const Bindings& /*bindings*/) const {
  refuse("this kernel cannot run as an epilogue");
}

void refuseMissingKernel(std::string_view name, Device device) {
  deviceMemory();  // The CPU library has a better reason.
  refuseWith(ND4J_STATUS_VALIDATION, "there is no ", name, " kernel for ", device);
}

}  // namespace sd
