#include "fitting/RowWise.h"

#include "SdRuntime.h"
#include "blas/Handles.h"

int sdVariableRequireRowWise(const SdVariable* output, const char* const* names, const SdArray* const* sample,
                             int count) {
  return sd::capi::statusOf([&] {
    sd::fitting::requireRowWise(sd::capi::variableOf(output), sd::capi::namedArraysOf(names, sample, count));
  });
}
