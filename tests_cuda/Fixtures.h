#pragma once

#include <NativeOps.h>
#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <memory>

#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::test {

inline constexpr Device kGpu = Device::cuda();
inline constexpr Device kHost = Device::host();

inline NDArray onGpu(const std::string& text) { return parse(text).to(kGpu); }

/// Reads the array back, and compares it as `matches` does.
inline testing::AssertionResult holds(const NDArray& array, const std::string& expected) {
  return matches(array.to(kHost), expected);
}

/// A stream of the caller's, which no other stream waits for.
class Stream {
 public:
  Stream() { EXPECT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess); }
  ~Stream() { EXPECT_EQ(cudaStreamDestroy(stream_), cudaSuccess); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  cudaStream_t get() const { return stream_; }
  void* address() { return static_cast<void*>(&stream_); }
  void wait() const { EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess); }

 private:
  cudaStream_t stream_ = nullptr;
};

/// A data buffer of float32 with a vector's shape.
class Buffer {
 public:
  Buffer(Long length, OpaqueDataBuffer* handle)
      : shape_(DataType::FLOAT32, {length}), handle_(handle, &deleteDataBuffer) {}
  Buffer(Long length, bool both)
      : Buffer(length, allocateDataBuffer(length, static_cast<int>(DataType::FLOAT32), both)) {}

  OpaqueDataBuffer* get() const { return handle_.get(); }
  Long* shapeInfo() const { return const_cast<Long*>(shape_.data()); }
  NDArray hostSide() const { return {dbPrimaryBuffer(get()), shape_}; }
  NDArray deviceSide() const { return {dbSpecialBuffer(get()), shape_, Device::cuda(dbDeviceId(get()))}; }

  void write(const Values& values) const {
    setValues(hostSide(), values);
    dbTickHostWrite(get());
  }

  NDArray read() const {
    dbSyncToPrimary(get());
    return hostSide();
  }

 private:
  ShapeInfo shape_;
  std::shared_ptr<OpaqueDataBuffer> handle_;
};

class Context {
 public:
  Context(const std::vector<Buffer>& inputs, const std::vector<Buffer>& outputs) {
    int index = 0;
    for (const Buffer& input : inputs)
      setGraphContextInputBuffer(get(), index++, input.get(), input.shapeInfo(), nullptr);
    index = 0;
    for (const Buffer& output : outputs)
      setGraphContextOutputBuffer(get(), index++, output.get(), output.shapeInfo(), nullptr);
  }

  OpaqueContext* get() const { return handle_.get(); }

  /// The refusal, or nothing.
  std::string run(const char* op, Nd4jPointer* extra = nullptr) const {
    return execCustomOp2(extra, ops::hashOpName(op), get()) == ND4J_STATUS_OK ? "" : lastErrorMessage();
  }

 private:
  std::shared_ptr<OpaqueContext> handle_{createGraphContext(1), &deleteGraphContext};
};

}  // namespace sd::test
