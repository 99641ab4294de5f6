// The limits of the whole process.
#include "sd/Runtime.h"

#include "SdRuntime.h"
#include "blas/Boundary.h"

int sdThreadLimit() { return sd::threadLimit(); }

int sdSetThreadLimit(int count) {
  return sd::capi::statusOf([&] { sd::setThreadLimit(count); });
}

Nd4jLong sdMemoryInUse() { return sd::memoryInUse(); }

Nd4jLong sdMemoryLimit() { return sd::memoryLimit(); }

int sdSetMemoryLimit(Nd4jLong bytes) {
  return sd::capi::statusOf([&] { sd::setMemoryLimit(bytes); });
}
