/* Times sdEvaluate for arrays.py. Python's way into C would take longer than a small call does. */
#include <SdGraph.h>
#include <time.h>

enum { kMostOutputs = 4 };

/* The seconds of one call, and of freeing its results; or -1 if it is refused. */
__attribute__((visibility("default"))) double secondsOfEvaluation(Nd4jLong hash, const SdArray* const* inputs,
                                                                  int inputCount, const SdArguments* arguments) {
  struct timespec start;
  struct timespec end;
  SdArray* outputs[kMostOutputs];
  clock_gettime(CLOCK_MONOTONIC, &start);
  const int count = sdEvaluate(hash, inputs, inputCount, arguments, false, outputs, kMostOutputs);
  for (int i = 0; i < count && i < kMostOutputs; ++i) sdArrayDelete(outputs[i]);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return count < 0 ? -1 : (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9;
}
