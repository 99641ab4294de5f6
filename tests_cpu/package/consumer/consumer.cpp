// A user's program, which succeeds if Pow_bp gives the slope of x^3 at 2.
#include <NativeOps.h>
#include <SdGraph.h>
#include <SdRuntime.h>
#include <sd/sdops.h>

int main() try {
  const auto x = sd::NDArray::scalar(2.0F);
  const auto y = sd::NDArray::scalar(3.0F);
  const auto g = sd::NDArray::scalar(1.0F);
  return sd::ops::Pow_bp().evaluate({&x, &y, &g}).at(0)->toVector<float>()[0] == 12 ? lastErrorCode() : 1;
} catch (...) {
  return 1;
}
