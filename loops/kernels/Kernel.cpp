#include "loops/kernels/Kernel.h"

#include <utility>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Refuse.h"
#include "loops/kernels/Product.h"

namespace sd {

bool Need::isMetBy(const Tensor& tensor, Device device) const {
  if (type != DataType::INHERIT && tensor.dataType() != type) return false;
  if (layout == Layout::Any) return true;
  if (tensor.device != device || (tensor.offset & (alignment * sizeOf(tensor.dataType()) - 1)) != 0) return false;
  if (layout == Layout::Pixels) return pixelStrideOf(tensor, channelAxis) >= tensor.extent(channelAxis);
  if (layout == Layout::Strided || (tensor.shape.isDense() && (layout == Layout::Dense || device.isHost())))
    return true;
  return layout == Layout::Matrices && matricesOf(tensor).has_value();
}

ShapeInfo Need::shapeFor(DataType own, ListView<Long> extents) const {
  const DataType chosen = type == DataType::INHERIT ? own : type;
  if (layout != Layout::Pixels) return {chosen, extents};
  const int channels = normalizeAxis(channelAxis, static_cast<int>(extents.size()));
  AxisValues strides(extents);
  Long stride = std::max(extents[channels], Long{1});
  for (int axis = strides.size() - 1; axis >= 0; --axis)
    strides[axis] = axis == channels ? 1 : std::exchange(stride, stride * std::max(extents[axis], Long{1}));
  return {chosen, extents, strides};
}

std::optional<Long> pixelStrideOf(const Tensor& tensor, int channelAxis) {
  const int channels = normalizeAxis(channelAxis, tensor.rank());
  if (tensor.extent(channels) > 1 && tensor.strides()[channels] != 1) return std::nullopt;
  Long stride = tensor.extent(channels);
  Long pixels = 1;
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    if (axis == channels || tensor.extent(axis) == 1) continue;
    if (pixels == 1) stride = tensor.strides()[axis];
    if (tensor.strides()[axis] != stride * pixels) return std::nullopt;
    pixels *= tensor.extent(axis);
  }
  return stride;
}

void PreparedKernel::launchOn(const Box& /*box*/, const Bindings& /*bindings*/) const {
  refuse("this kernel cannot run as an epilogue");
}

void refuseMissingKernel(std::string_view name, Device device) {
  deviceMemory();  // The CPU library has a better reason.
  refuseWith(ND4J_STATUS_VALIDATION, "there is no ", name, " kernel for ", device);
}

}  // namespace sd
