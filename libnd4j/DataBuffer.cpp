#include "libnd4j/DataBuffer.h"

#include <algorithm>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Overlap.h"
#include "libnd4j/Refuse.h"

namespace sd {

DataBuffer::DataBuffer(DataType type, Long elements)
    : type_(type), bytes_(bytesFor(elements)), deviceId_(deviceCount() == 0 ? 0 : deviceMemory().current().index()) {}

Long DataBuffer::bytesFor(Long elements) const { return ShapeInfo(type_, {elements}).length() * sizeOf(type_); }

std::shared_ptr<std::byte> DataBuffer::zeros(Side side, Long bytes) const {
  if (bytes == 0) return nullptr;
  if (side == Side::Device) return deviceMemory().allocateShared(device(), bytes);
  std::shared_ptr<std::byte> block = allocateHost(bytes);
  std::fill_n(block.get(), bytes, std::byte{});
  return block;
}

/// Any stream may still be reading or writing the device side.
void DataBuffer::transfer(const std::byte* source, std::byte* target) const {
  deviceStreams().waitForAll(device());
  deviceMemory().copy(device(), source, target, bytes_);
}

bool DataBuffer::lagsBehind(Side side) const {
  return memory(opposite(side)) != nullptr && (memory(side) == nullptr || copyOn(side).stale);
}

void DataBuffer::provide(Side side) {
  if (memory(side) == nullptr) copyOn(side) = {zeros(side, bytes_), memory(opposite(side)) != nullptr};
}

bool DataBuffer::isStale(Side side) const {
  const std::scoped_lock lock(mutex_);
  return lagsBehind(side);
}

void DataBuffer::allocate(Side side) {
  const std::scoped_lock lock(mutex_);
  provide(side);
}

void DataBuffer::allocateBoth() { copies_ = {Copy{zeros(Side::Host, bytes_)}, Copy{zeros(Side::Device, bytes_)}}; }

void DataBuffer::borrow(Side side, void* given, Long elements) {
  const Long bytes = bytesFor(elements);
  if (side == Side::Device && given != nullptr) deviceId_ = deviceMemory().locateOnGpu(given).index();
  if (bytes != bytes_) {
    copyOn(opposite(side)) = {};
    copyOn(side).stale = false;
  }
  bytes_ = bytes;
  if (given != memory(side)) copyOn(side).memory = {std::shared_ptr<void>(), static_cast<std::byte*>(given)};
  if (given == nullptr) copyOn(opposite(side)).stale = false;
}

void DataBuffer::expand(Long elements) {
  const Long bytes = bytesFor(elements);
  if (bytes <= bytes_) return;
  std::array<Copy, 2> larger = copies_;
  auto& [onHost, onDevice] = larger;
  if (onHost.memory != nullptr || onDevice.memory == nullptr) {
    onHost.memory = zeros(Side::Host, bytes);
    if (memory(Side::Host) != nullptr) std::copy_n(memory(Side::Host), bytes_, onHost.memory.get());
  }
  if (onDevice.memory != nullptr) {
    onDevice.memory = zeros(Side::Device, bytes);
    transfer(memory(Side::Device), onDevice.memory.get());
  }
  copies_ = larger;
  bytes_ = bytes;
}

void DataBuffer::close() {
  copies_ = {};
  bytes_ = 0;
}

void DataBuffer::markWritten(Side side) {
  const std::scoped_lock lock(mutex_);
  if (memory(side) == nullptr) return;
  copyOn(side).stale = false;
  copyOn(opposite(side)).stale = true;
}

void DataBuffer::markCurrent(Side side) {
  const std::scoped_lock lock(mutex_);
  copyOn(side).stale = false;
}

void DataBuffer::synchronize(Side side) {
  const std::scoped_lock lock(mutex_);
  if (!lagsBehind(side)) return;
  provide(side);
  transfer(memory(opposite(side)), memory(side));
  copyOn(side).stale = false;
}

void DataBuffer::setDeviceId(int id) {
  if (deviceCount() > 0 && (id < 0 || id >= deviceCount())) refuse("there is no device ", Device::cuda(id));
  if (id != deviceId_ && memory(Side::Device) != nullptr) {
    const std::shared_ptr<std::byte> moved = deviceMemory().allocateShared(Device::cuda(id), bytes_);
    const std::shared_ptr<std::byte> relay = allocateHost(bytes_);
    transfer(memory(Side::Device), relay.get());
    deviceMemory().copy(Device::cuda(id), relay.get(), moved.get(), bytes_);
    copyOn(Side::Device).memory = moved;
  }
  deviceId_ = id;
}

NDArray DataBuffer::array(Side side, Long offset, const ShapeInfo& shape, std::optional<Long> viewBytes) {
  if (shape.length() == 0) return {nullptr, shape};
  if (workingSide() == Side::Device) synchronize(side);
  if (memory(side) == nullptr) refuse("the data buffer of ", shape, " is closed or has no memory");
  NDArray view(memory(side) + offset, shape, side == Side::Host ? Device::host() : device(), copyOn(side).memory);
  const auto [begin, end] = byteRange(view);
  const auto start = reinterpret_cast<uintptr_t>(memory(side));
  if (begin < start || begin > end || end > start + bytes_) {
    refuse(shape, " with strides ", shape.strides(), " at byte ", offset, " reaches outside its data buffer of ",
           bytes_, " bytes");
  }
  if (viewBytes.has_value() && (begin < start + offset || end > start + offset + *viewBytes)) {
    refuse(shape, " with strides ", shape.strides(), " reaches outside its view, which has ", *viewBytes,
           " bytes from byte ", offset, " of its data buffer");
  }
  return view;
}

}  // namespace sd
