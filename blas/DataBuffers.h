#pragma once

#include <memory>
#include <optional>

#include "libnd4j/DataBuffer.h"

/// A handle on storage that views share.
struct OpaqueDataBuffer {
  std::shared_ptr<sd::DataBuffer> storage;
  /// In bytes.
  sd::Long offset = 0;
  /// A view's length in bytes. Any other handle has all the storage, however that grows.
  std::optional<sd::Long> length = {};

  /// The array on which an op works.
  sd::NDArray array(const sd::ShapeInfo& shape) const {
    return storage->array(storage->workingSide(), offset, shape, length);
  }

  /// Records that an op wrote to that array. A handle with no storage stands for a raw pointer.
  void markWritten() const {
    if (storage != nullptr && storage->workingSide() == sd::DataBuffer::Side::Device) {
      storage->markWritten(sd::DataBuffer::Side::Device);
    }
  }
};
