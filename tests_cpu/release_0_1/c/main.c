/* A C99 program that calls every function of release 0.1. Usage: PROGRAM SCRATCH_FILE */
#include <stdio.h>

#include "client.h"

static int failures = 0;

void check(bool holds, const char* what, const char* file, int line) {
  if (holds) return;
  ++failures;
  printf("%s:%d: failed: %s\n", file, line, what);
}

bool refused(void) {
  const int code = lastErrorCode();
  const char* message = lastErrorMessage();
  CHECK(lastErrorCode() == 0);
  return code == 1 && message[0] != '\0';
}

bool sameValues(const double* actual, const double* expected, int count) {
  for (int i = 0; i < count; ++i) {
    if (actual == NULL || actual[i] != expected[i]) return false;
  }
  return true;
}

static void checkStatusCodes(void) {
  const Nd4jStatus codes[][2] = {
      {ND4J_STATUS_OK, 0},
      {ND4J_STATUS_BAD_INPUT, 1},
      {ND4J_STATUS_BAD_SHAPE, 2},
      {ND4J_STATUS_BAD_RANK, 3},
      {ND4J_STATUS_BAD_PARAMS, 4},
      {ND4J_STATUS_BAD_OUTPUT, 5},
      {ND4J_STATUS_BAD_RNG, 6},
      {ND4J_STATUS_BAD_EPSILON, 7},
      {ND4J_STATUS_BAD_GRADIENTS, 8},
      {ND4J_STATUS_BAD_BIAS, 9},
      {ND4J_STATUS_VALIDATION, 20},
      {ND4J_STATUS_BAD_GRAPH, 30},
      {ND4J_STATUS_BAD_LENGTH, 31},
      {ND4J_STATUS_BAD_DIMENSIONS, 32},
      {ND4J_STATUS_BAD_ORDER, 33},
      {ND4J_STATUS_BAD_ARGUMENTS, 34},
      {ND4J_STATUS_DOUBLE_WRITE, 40},
      {ND4J_STATUS_DOUBLE_READ, 45},
      {ND4J_STATUS_KERNEL_FAILURE, 50},
      {ND4J_STATUS_TRUE, 100},
      {ND4J_STATUS_FALSE, 101},
      {ND4J_STATUS_MAYBE, 119},
  };
  for (int i = 0; i < COUNT(codes); ++i) CHECK(codes[i][0] == codes[i][1]);
}

static void checkThreads(void) {
  const int before = ompGetMaxThreads();
  setOmpNumThreads(1);
  CHECK(ompGetMaxThreads() == 1);
  CHECK(ompGetNumThreads() == 1);
  setOmpNumThreads(before);
  CHECK(ompGetMaxThreads() == before);
  setOmpMinThreads(1);
  setElementThreshold(1024);
  setTADThreshold(8);
}

int main(int count, char** arguments) {
  if (count != 2) return 2;
  checkStatusCodes();
  checkThreads();
  checkNames();
  checkCalls();
  checkBuffers();
  checkNumbers();
  checkArrays();
  checkGraphs(arguments[1]);
  /* A success leaves an earlier error, so this sees any refusal that no check expected. */
  CHECK(lastErrorCode() == 0);
  return failures == 0 ? 0 : 1;
}
