#include "blas/DataBuffers.h"

#include "NativeOps.h"
#include "blas/Boundary.h"
#include "libnd4j/Types.h"

using sd::capi::guarded;

namespace {

sd::DataBuffer& storageOf(OpaqueDataBuffer* buffer) { return *sd::capi::required(buffer, "the data buffer").storage; }

std::unique_ptr<OpaqueDataBuffer> newBuffer(Nd4jLong elements, int dataType) {
  auto buffer = std::make_unique<OpaqueDataBuffer>();
  buffer->storage = std::make_shared<sd::DataBuffer>(sd::dataTypeFromNumber(dataType), elements);
  return buffer;
}

}  // namespace

OpaqueDataBuffer* allocateDataBuffer(Nd4jLong elements, int dataType, bool /*allocateBoth*/) {
  return guarded([&] {
    auto buffer = newBuffer(elements, dataType);
    buffer->storage->allocate();
    return buffer.release();
  });
}

OpaqueDataBuffer* dbAllocateDataBuffer(Nd4jLong elements, int dataType, bool allocateBoth) {
  return allocateDataBuffer(elements, dataType, allocateBoth);
}

OpaqueDataBuffer* dbCreateExternalDataBuffer(Nd4jLong elements, int dataType, Nd4jPointer primary,
                                             Nd4jPointer /*special*/) {
  return guarded([&] {
    auto buffer = newBuffer(elements, dataType);
    buffer->storage->borrow(primary, elements);
    return buffer.release();
  });
}

OpaqueDataBuffer* dbCreateView(OpaqueDataBuffer* buffer, Nd4jLong length, Nd4jLong offset) {
  return guarded([&] {
    const Nd4jLong bytes = storageOf(buffer).bytes();
    if (length < 0 || offset < 0 || offset > bytes || length > bytes - offset) {
      sd::refuse("a view of ", length, " bytes at byte ", offset, " reaches outside a data buffer of ", bytes,
                 " bytes");
    }
    return new OpaqueDataBuffer{buffer->storage, offset};
  });
}

Nd4jPointer dbPrimaryBuffer(OpaqueDataBuffer* buffer) {
  return guarded([&]() -> Nd4jPointer {
    std::byte* host = storageOf(buffer).host();
    return host == nullptr ? nullptr : host + buffer->offset;
  });
}

void dbSetPrimaryBuffer(OpaqueDataBuffer* buffer, Nd4jPointer primary, Nd4jLong elements) {
  guarded([&] { storageOf(buffer).borrow(primary, elements); });
}

void dbExpand(OpaqueDataBuffer* buffer, Nd4jLong elements) {
  guarded([&] { storageOf(buffer).expand(elements); });
}

void dbExpandBuffer(OpaqueDataBuffer* buffer, Nd4jLong elements) { dbExpand(buffer, elements); }

void dbClose(OpaqueDataBuffer* buffer) {
  guarded([&] { storageOf(buffer).close(); });
}

void deleteDataBuffer(OpaqueDataBuffer* buffer) { delete buffer; }

void dbAllocatePrimaryBuffer(OpaqueDataBuffer* buffer) {
  guarded([&] { storageOf(buffer).allocate(); });
}

int dbDeviceId(OpaqueDataBuffer* buffer) {
  return guarded([&] { return storageOf(buffer).deviceId; });
}

void dbSetDeviceId(OpaqueDataBuffer* buffer, int deviceId) {
  guarded([&] { storageOf(buffer).deviceId = deviceId; });
}

// The CPU library has no device side to keep in step.

Nd4jPointer dbSpecialBuffer(OpaqueDataBuffer* /*buffer*/) { return nullptr; }
void dbSetSpecialBuffer(OpaqueDataBuffer* /*buffer*/, Nd4jPointer /*special*/, Nd4jLong /*elements*/) {}
void dbAllocateSpecialBuffer(OpaqueDataBuffer* /*buffer*/) {}
void dbSyncToPrimary(OpaqueDataBuffer* /*buffer*/) {}
void dbSyncToSpecial(OpaqueDataBuffer* /*buffer*/) {}
void dbTickHostRead(OpaqueDataBuffer* /*buffer*/) {}
void dbTickHostWrite(OpaqueDataBuffer* /*buffer*/) {}
void dbTickDeviceRead(OpaqueDataBuffer* /*buffer*/) {}
void dbTickDeviceWrite(OpaqueDataBuffer* /*buffer*/) {}
int dbLocality(OpaqueDataBuffer* /*buffer*/) { return 0; }
