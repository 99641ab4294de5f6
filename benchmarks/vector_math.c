/* glibc's libmvec as a peer: with -ffast-math, the compiler calls its vector powf for this loop. */
#include <math.h>

void vectorPow(long count, const float* x, const float* y, float* z) {
#pragma omp parallel for simd
  for (long i = 0; i < count; ++i) z[i] = powf(x[i], y[i]);
}
