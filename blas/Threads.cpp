#include <omp.h>

#include "NativeOps.h"
#include "blas/Boundary.h"
#include "sd/Runtime.h"

int ompGetMaxThreads() { return sd::maxThreads(); }

int ompGetNumThreads() { return omp_get_num_threads(); }

void setOmpNumThreads(int threads) {
  sd::capi::guarded([&] { sd::setMaxThreads(threads); });
}

void setOmpMinThreads(int /*threads*/) {}

void setElementThreshold(int /*elements*/) {}

void setTADThreshold(int /*count*/) {}
