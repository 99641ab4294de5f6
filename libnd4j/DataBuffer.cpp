#include "libnd4j/DataBuffer.h"

#include <algorithm>

#include "libnd4j/Memory.h"
#include "libnd4j/Overlap.h"
#include "libnd4j/Refuse.h"

namespace sd {

DataBuffer::DataBuffer(DataType type, Long elements) : type_(type), bytes_(bytesFor(elements)) {}

Long DataBuffer::bytesFor(Long elements) const { return ShapeInfo(type_, {elements}).length() * sizeOf(type_); }

void DataBuffer::allocate() {
  if (host_ != nullptr) return;
  host_ = allocateHost(bytes_);
  std::fill_n(host(), bytes_, std::byte{});
}

void DataBuffer::borrow(void* memory, Long elements) {
  bytes_ = bytesFor(elements);
  if (memory != host()) host_ = {std::shared_ptr<void>(), static_cast<std::byte*>(memory)};
}

void DataBuffer::expand(Long elements) {
  DataBuffer larger(type_, elements);
  if (larger.bytes_ <= bytes_) return;
  larger.allocate();
  if (host_ != nullptr) std::copy_n(host(), bytes_, larger.host());
  bytes_ = larger.bytes_;
  host_ = larger.host_;
}

void DataBuffer::close() {
  host_ = nullptr;
  bytes_ = 0;
}

NDArray DataBuffer::array(Long offset, const ShapeInfo& shape) const {
  if (shape.length() == 0) return {nullptr, shape};
  if (host_ == nullptr) refuse("the data buffer of ", shape, " is closed or has no memory");
  NDArray window(host() + offset, shape, host_);
  const auto [begin, end] = byteRange(window);
  const auto start = reinterpret_cast<uintptr_t>(host());
  if (begin < start || begin > end || end > start + bytes_) {
    refuse(shape, " with strides ", shape.strides(), " at byte ", offset, " reaches outside its data buffer of ",
           bytes_, " bytes");
  }
  return window;
}

}  // namespace sd
