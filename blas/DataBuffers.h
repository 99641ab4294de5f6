#pragma once

#include <memory>

#include "libnd4j/DataBuffer.h"

/// A handle on storage that views share.
struct OpaqueDataBuffer {
  std::shared_ptr<sd::DataBuffer> storage;
  /// In bytes.
  sd::Long offset = 0;

  /// The array on which an op works.
  sd::NDArray array(const sd::ShapeInfo& shape) const { return storage->array(storage->workingSide(), offset, shape); }

  /// Records that an op wrote to that array. A handle with no storage stands for a raw pointer.
  void markWritten() const {
    if (storage != nullptr && storage->workingSide() == sd::DataBuffer::Side::Device) {
      storage->markWritten(sd::DataBuffer::Side::Device);
    }
  }
};
