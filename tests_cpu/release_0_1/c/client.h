/* What the parts of the C client share. */
#pragma once

#include <NativeOps.h>

#define CHECK(CONDITION) check((CONDITION), #CONDITION, __FILE__, __LINE__)
#define COUNT(ARRAY) ((int)(sizeof(ARRAY) / sizeof((ARRAY)[0])))

/* Type numbers, and the same types' bits in a shapeInfo. */
enum { kBool = 1, kFloat32 = 5, kFloat64 = 6, kInt32 = 9 };
enum { kBoolBits = 524288, kFloat32Bits = 8192, kFloat64Bits = 16384, kInt32Bits = 131072 };

/* Counts and prints a failure. `what` says which case it was. */
void check(bool holds, const char* what, const char* file, int line);
/* Whether the thread's error was set, which it then no longer is. */
bool refused(void);
bool sameValues(const double* actual, const double* expected, int count);
/* The hash that release 0.1 listed for a name. */
Nd4jLong hashOf(const char* name);

void checkNames(void);
void checkCalls(void);
void checkBuffers(void);
void checkNumbers(void);
void checkArrays(void);
void checkGraphs(const char* scratchFile);
