/* Ops by libnd4j's legacy numbers. */
#include <float.h>
#include <math.h>
#include <stddef.h>

#include "../Numbers.h"
#include "client.h"

enum Family { kScalar, kPairwise, kBroadcast, kFamilies };

/* Runs on a [2,2] matrix that is filled with x, and on a y of the shape that the family takes. */
static void run(int family, int number, double x, double y, bool isBool, void* extraParams, void* z) {
  const Nd4jLong shapes[kFamilies][8] = {
      {0, kFloat64Bits, 1, 'c'}, {2, 2, 2, 2, 1, kFloat64Bits, 1, 'c'}, {1, 2, 1, kFloat64Bits, 1, 'c'}};
  const Nd4jLong zShape[] = {2, 2, 2, 2, 1, isBool ? kBoolBits : kFloat64Bits, 1, 'c'};
  const Nd4jLong axisShape[] = {1, 1, 1, kInt32Bits, 1, 'c'};
  const Nd4jLong* xShape = shapes[kPairwise];
  const Nd4jLong* yShape = shapes[family];
  double xs[] = {x, x, x, x};
  double ys[] = {y, y, y, y};
  int axis = 1;
  OpaqueDataBuffer* xData = dbCreateExternalDataBuffer(4, kFloat64, xs, NULL);
  OpaqueDataBuffer* yData = dbCreateExternalDataBuffer(4, kFloat64, ys, NULL);
  OpaqueDataBuffer* zData = dbCreateExternalDataBuffer(4, isBool ? kBool : kFloat64, z, NULL);
  OpaqueDataBuffer* axes = dbCreateExternalDataBuffer(1, kInt32, &axis, NULL);
  if (family == kScalar) {
    (isBool ? execScalarBool : execScalar)(NULL, number, xData, xShape, NULL, zData, zShape, NULL, yData, yShape, NULL,
                                           extraParams);
  } else if (family == kPairwise) {
    (isBool ? execPairwiseTransformBool : execPairwiseTransform)(NULL, number, xData, xShape, NULL, yData, yShape, NULL,
                                                                 zData, zShape, NULL, extraParams);
  } else if (isBool) {
    execBroadcastBool(NULL, number, xData, xShape, NULL, yData, yShape, NULL, zData, zShape, NULL, extraParams, axes,
                      axisShape, NULL);
  } else {
    execBroadcast(NULL, number, xData, xShape, NULL, yData, yShape, NULL, zData, zShape, NULL, axes, axisShape, NULL);
  }
  deleteDataBuffer(xData);
  deleteDataBuffer(yData);
  deleteDataBuffer(zData);
  deleteDataBuffer(axes);
}

static void checkArithmetic(void) {
#define ROW(FUNCTOR, OP, SCALAR, PAIRWISE, BROADCAST, ...) {#FUNCTOR, {SCALAR, PAIRWISE, BROADCAST}, __VA_ARGS__},
  static const struct {
    const char* name;
    int numbers[kFamilies];
    double x, y, z, ulps;
  } kCases[] = {NUMBERED_FUNCTORS(ROW)};
#undef ROW
  for (int i = 0; i < COUNT(kCases); ++i) {
    for (int family = 0; family < kFamilies; ++family) {
      double z[] = {NAN, NAN, NAN, NAN};
      run(family, kCases[i].numbers[family], kCases[i].x, kCases[i].y, false, NULL, z);
      const double bound = kCases[i].ulps * DBL_EPSILON * fabs(kCases[i].z);
      check(z[0] == z[3] && fabs(z[3] - kCases[i].z) <= bound, kCases[i].name, __FILE__, __LINE__);
    }
  }
}

static void checkTruth(void) {
  static const double kOperands[][2] = {{0, 0}, {0, 2}, {2, 0}, {2, 2}};
  static const struct {
    const char* name;
    int number;
    bool z[4];
  } kCases[] = {
      {"equal", 0, {1, 0, 0, 1}},
      {"greater", 1, {0, 0, 1, 0}},
      {"less", 2, {0, 1, 0, 0}},
      {"greater or equal", 4, {1, 0, 1, 1}},
      {"not equal", 6, {0, 1, 1, 0}},
      {"and", 7, {0, 0, 0, 1}},
      {"or", 8, {0, 1, 1, 1}},
      {"xor", 9, {0, 1, 1, 0}},
      {"less or equal", 11, {1, 1, 0, 1}},
  };
  for (int family = 0; family < kFamilies; ++family) {
    for (int i = 0; i < COUNT(kCases); ++i) {
      for (int j = 0; j < COUNT(kOperands); ++j) {
        bool z[4] = {[3] = !kCases[i].z[j]};
        run(family, kCases[i].number, kOperands[j][0], kOperands[j][1], true, NULL, z);
        check(z[3] == kCases[i].z[j], kCases[i].name, __FILE__, __LINE__);
      }
    }
    double falseValue = 2;
    bool z[4] = {false};
    run(family, 7, 0, 0, true, &falseValue, z);
    CHECK(z[3]);
  }
}

void checkNumbers(void) {
  checkArithmetic();
  checkTruth();
}
