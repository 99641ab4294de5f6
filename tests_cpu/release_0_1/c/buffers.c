/* Data buffers, in a library with no device. */
#include <stddef.h>

#include "client.h"

static void checkOwnStorage(void) {
  OpaqueDataBuffer* buffer = allocateDataBuffer(2, kFloat64, false);
  CHECK(sameValues(dbPrimaryBuffer(buffer), (double[]){0, 0}, 2));
  OpaqueDataBuffer* view = dbCreateView(buffer, 8, 8);
  *(double*)dbPrimaryBuffer(view) = 5;
  CHECK(dbCreateView(buffer, 16, 8) == NULL && refused());

  dbExpand(buffer, 3);
  CHECK(sameValues(dbPrimaryBuffer(buffer), (double[]){0, 5, 0}, 3));
  dbExpandBuffer(buffer, 4);
  OpaqueDataBuffer* last = dbCreateView(buffer, 8, 24);
  CHECK(sameValues(dbPrimaryBuffer(last), (double[]){0}, 1));
  deleteDataBuffer(buffer);
  CHECK(sameValues(dbPrimaryBuffer(view), (double[]){5, 0, 0}, 3));

  dbClose(view);
  CHECK(dbPrimaryBuffer(last) == NULL);
  deleteDataBuffer(view);
  deleteDataBuffer(last);
}

static void checkBorrowedStorage(void) {
  double memory[2] = {0};
  OpaqueDataBuffer* buffer = dbCreateExternalDataBuffer(2, kFloat64, NULL, NULL);
  CHECK(dbPrimaryBuffer(buffer) == NULL);
  dbAllocatePrimaryBuffer(buffer);
  CHECK(sameValues(dbPrimaryBuffer(buffer), memory, 2));
  dbSetPrimaryBuffer(buffer, memory, 2);
  CHECK(dbPrimaryBuffer(buffer) == memory);
  deleteDataBuffer(buffer);
}

/* ND4J makes these calls on any back end. */
static void checkTheDeviceSide(void) {
  void (*const calls[])(OpaqueDataBuffer*) = {
      dbAllocateSpecialBuffer, dbTickHostWrite, dbSyncToSpecial, dbTickDeviceRead,
      dbTickDeviceWrite,       dbSyncToPrimary, dbTickHostRead,
  };
  CHECK(getAvailableDevices() == 0);
  OpaqueDataBuffer* buffer = dbAllocateDataBuffer(1, kFloat64, true);
  *(double*)dbPrimaryBuffer(buffer) = 3;
  dbSetSpecialBuffer(buffer, NULL, 1);
  for (int i = 0; i < COUNT(calls); ++i) {
    calls[i](buffer);
    CHECK(dbLocality(buffer) == 0 && dbSpecialBuffer(buffer) == NULL);
    CHECK(sameValues(dbPrimaryBuffer(buffer), (double[]){3}, 1));
  }
  CHECK(dbDeviceId(buffer) == 0);
  dbSetDeviceId(buffer, 1);
  CHECK(dbDeviceId(buffer) == 1);
  deleteDataBuffer(buffer);
}

void checkBuffers(void) {
  checkOwnStorage();
  checkBorrowedStorage();
  checkTheDeviceSide();
}
