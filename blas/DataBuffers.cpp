#include "blas/DataBuffers.h"

#include <algorithm>

#include "NativeOps.h"
#include "blas/Boundary.h"
#include "blas/DeviceArguments.h"
#include "libnd4j/Types.h"

using sd::capi::guarded;
using sd::capi::takesDeviceArguments;
using Side = sd::DataBuffer::Side;

namespace {

sd::DataBuffer& storageOf(OpaqueDataBuffer* buffer) { return *sd::capi::required(buffer, "the data buffer").storage; }

std::unique_ptr<OpaqueDataBuffer> newBuffer(Nd4jLong elements, int dataType) {
  auto buffer = std::make_unique<OpaqueDataBuffer>();
  buffer->storage = std::make_shared<sd::DataBuffer>(sd::dataTypeFromNumber(dataType), elements);
  return buffer;
}

Nd4jPointer addressOf(OpaqueDataBuffer* buffer, Side side) {
  return guarded([&]() -> Nd4jPointer {
    std::byte* memory = storageOf(buffer).memory(side);
    return memory == nullptr ? nullptr : memory + buffer->offset;
  });
}

/// Applies a member of DataBuffer to one side. Without a GPU, there is no device side to apply it to.
void apply(void (sd::DataBuffer::*change)(Side), OpaqueDataBuffer* buffer, Side side) {
  guarded([&] {
    if (side == Side::Host || sd::deviceCount() > 0) (storageOf(buffer).*change)(side);
  });
}

}  // namespace

OpaqueDataBuffer* allocateDataBuffer(Nd4jLong elements, int dataType, bool allocateBoth) {
  return guarded([&] {
    auto buffer = newBuffer(elements, dataType);
    if (sd::deviceCount() == 0) {
      buffer->storage->allocate(Side::Host);
    } else if (allocateBoth) {
      buffer->storage->allocateBoth();
    } else {
      buffer->storage->allocate(Side::Device);
    }
    return buffer.release();
  });
}

OpaqueDataBuffer* dbAllocateDataBuffer(Nd4jLong elements, int dataType, bool allocateBoth) {
  return allocateDataBuffer(elements, dataType, allocateBoth);
}

OpaqueDataBuffer* dbCreateExternalDataBuffer(Nd4jLong elements, int dataType, Nd4jPointer primary,
                                             Nd4jPointer special) {
  return guarded([&] {
    auto buffer = newBuffer(elements, dataType);
    buffer->storage->borrow(Side::Host, primary, elements);
    if (takesDeviceArguments()) buffer->storage->borrow(Side::Device, special, elements);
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
    return new OpaqueDataBuffer{buffer->storage, offset, length};
  });
}

Nd4jPointer dbPrimaryBuffer(OpaqueDataBuffer* buffer) { return addressOf(buffer, Side::Host); }

Nd4jPointer dbSpecialBuffer(OpaqueDataBuffer* buffer) { return addressOf(buffer, Side::Device); }

void dbSetPrimaryBuffer(OpaqueDataBuffer* buffer, Nd4jPointer primary, Nd4jLong elements) {
  guarded([&] { storageOf(buffer).borrow(Side::Host, primary, elements); });
}

void dbSetSpecialBuffer(OpaqueDataBuffer* buffer, Nd4jPointer special, Nd4jLong elements) {
  if (takesDeviceArguments()) guarded([&] { storageOf(buffer).borrow(Side::Device, special, elements); });
}

void dbExpand(OpaqueDataBuffer* buffer, Nd4jLong elements) {
  guarded([&] {
    sd::DataBuffer& storage = storageOf(buffer);
    storage.expand(elements);
    // The view through which a caller asks for room gets that room.
    if (buffer->length.has_value()) buffer->length = std::max(*buffer->length, storage.bytesFor(elements));
  });
}

void dbExpandBuffer(OpaqueDataBuffer* buffer, Nd4jLong elements) { dbExpand(buffer, elements); }

void dbClose(OpaqueDataBuffer* buffer) {
  guarded([&] { storageOf(buffer).close(); });
}

void deleteDataBuffer(OpaqueDataBuffer* buffer) { delete buffer; }

void dbAllocatePrimaryBuffer(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::allocate, buffer, Side::Host); }
void dbAllocateSpecialBuffer(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::allocate, buffer, Side::Device); }
void dbSyncToPrimary(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::synchronize, buffer, Side::Host); }
void dbSyncToSpecial(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::synchronize, buffer, Side::Device); }
void dbTickHostRead(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::markCurrent, buffer, Side::Host); }
void dbTickDeviceRead(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::markCurrent, buffer, Side::Device); }
void dbTickHostWrite(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::markWritten, buffer, Side::Host); }
void dbTickDeviceWrite(OpaqueDataBuffer* buffer) { apply(&sd::DataBuffer::markWritten, buffer, Side::Device); }

int dbLocality(OpaqueDataBuffer* buffer) {
  return guarded([&] {
    if (storageOf(buffer).isStale(Side::Host)) return 1;
    return sd::deviceCount() > 0 && storageOf(buffer).isStale(Side::Device) ? -1 : 0;
  });
}

int dbDeviceId(OpaqueDataBuffer* buffer) {
  return guarded([&] { return storageOf(buffer).deviceId(); });
}

void dbSetDeviceId(OpaqueDataBuffer* buffer, int deviceId) {
  guarded([&] { storageOf(buffer).setDeviceId(deviceId); });
}

int getAvailableDevices() { return guarded(sd::deviceCount); }
