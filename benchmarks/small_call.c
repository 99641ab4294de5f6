/* Prints the nanoseconds that one execCustomOp of `add` on 8 float32 elements takes: the median of many batches. */
#include <NativeOps.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ADD_HASH (-5176033361941572836LL)
enum { kBatches = 51, kCalls = 20000 };

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(void) {
  float x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  float y[8] = {8, 7, 6, 5, 4, 3, 2, 1};
  float z[8] = {0};
  Nd4jLong shape[] = {1, 8, 1, 8192, 1, 'c'};
  Nd4jPointer inputs[] = {x, y};
  Nd4jPointer outputs[] = {z};
  Nd4jPointer shapes[] = {shape, shape};
  double times[kBatches];
  int status = 0;
  for (int batch = 0; batch < kBatches; ++batch) {
    const double start = nanoseconds();
    for (int call = 0; call < kCalls; ++call) {
      status |= execCustomOp(NULL, ADD_HASH, inputs, shapes, 2, outputs, shapes, 1, NULL, 0, NULL, 0, NULL, 0, false);
    }
    times[batch] = (nanoseconds() - start) / kCalls;
  }
  if (status != 0 || z[7] != 9) {
    (void)fprintf(stderr, "add failed: %s\n", lastErrorMessage());
    return 1;
  }
  qsort(times, kBatches, sizeof times[0], compare);
  printf("%.1f\n", times[kBatches / 2]);
  return 0;
}
