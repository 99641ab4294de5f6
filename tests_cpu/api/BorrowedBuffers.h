// Data buffers over the tests' arrays, for the C API's legacy functions.
#pragma once

#include <NativeOps.h>
#include <sd/sdops.h>

#include <memory>
#include <vector>

namespace sd::test {

class BorrowedBuffers {
 public:
  OpaqueDataBuffer* of(const NDArray& array) {
    const int type = static_cast<int>(array.dataType());
    return handles_
        .emplace_back(dbCreateExternalDataBuffer(array.lengthOf(), type, array.buffer(), nullptr), &deleteDataBuffer)
        .get();
  }

 private:
  std::vector<std::shared_ptr<OpaqueDataBuffer>> handles_;
};

}  // namespace sd::test

/// The three arguments for an array, where `buffers` is in scope.
#define SD_ARGUMENTS_OF(NAME) buffers.of(NAME), (NAME).shapeInfo(), nullptr
