#pragma once

#include <cstddef>
#include <memory>

#include "sd/NDArray.h"

namespace sd {

/// Storage of a known size that a C caller manages: owned or borrowed, and able to grow or close under its views.
class DataBuffer {
 public:
  /// Has no memory until it allocates or borrows some.
  DataBuffer(DataType type, Long elements);

  Long bytes() const { return bytes_; }
  std::byte* host() const { return host_.get(); }

  /// Zeros, unless there is memory already.
  void allocate();
  void borrow(void* memory, Long elements);
  /// Keeps the contents and adds zeros. It never shrinks.
  void expand(Long elements);
  void close();

  /// The array whose first element is `offset` bytes in. Refuses one that reaches outside.
  NDArray array(Long offset, const ShapeInfo& shape) const;

  int deviceId = 0;

 private:
  Long bytesFor(Long elements) const;

  DataType type_;
  Long bytes_;
  std::shared_ptr<std::byte> host_;
};

}  // namespace sd
