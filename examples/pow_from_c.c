/* Raises each column of a 2x3 matrix to its own power through the C API, then shows a refused call. */
#include <NativeOps.h>
#include <stdio.h>

#define POW_HASH (-3164944494647988086LL) /* getAllCustomOps() lists every op's hash. */
#define FLOAT32 8192

int main(void) {
  float x[] = {1, 2, 3, 4, 5, 6};
  float y[] = {1, 2, 3};
  float z[6];
  Nd4jLong matrix[] = {2, /* extents */ 2, 3, /* strides */ 3, 1, FLOAT32, 1, 'c'};
  Nd4jLong row[] = {1, /* extent */ 3, /* stride */ 1, FLOAT32, 1, 'c'};
  Nd4jPointer inputs[] = {x, y};
  Nd4jPointer inputShapes[] = {matrix, row};
  Nd4jPointer outputs[] = {z};
  Nd4jPointer outputShapes[] = {matrix};

  if (execCustomOp(NULL, POW_HASH, inputs, inputShapes, 2, outputs, outputShapes, 1, NULL, 0, NULL, 0, NULL, 0,
                   false)) {
    puts(lastErrorMessage());
    return 1;
  }
  printf("%g %g %g %g %g %g\n", z[0], z[1], z[2], z[3], z[4], z[5]);

  row[1] = 2;
  if (execCustomOp(NULL, POW_HASH, inputs, inputShapes, 2, outputs, outputShapes, 1, NULL, 0, NULL, 0, NULL, 0,
                   false)) {
    puts(lastErrorMessage());
  }
  return 0;
}
