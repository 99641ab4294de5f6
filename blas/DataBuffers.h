#pragma once

#include <memory>

#include "libnd4j/DataBuffer.h"

/// A handle on storage that views share.
struct OpaqueDataBuffer {
  std::shared_ptr<sd::DataBuffer> storage;
  /// In bytes.
  sd::Long offset = 0;

  sd::NDArray array(const sd::ShapeInfo& shape) const { return storage->array(offset, shape); }
};
