/* Array handles and eager gradients. */
#include <SdGraph.h>
#include <stddef.h>

#include "client.h"

static const Nd4jLong kMatrix[] = {2, 2, 3, 3, 1, kFloat64Bits, 1, 'c'};

/* Whether a matrix has these rows and these elements in C order. It deletes the handle. */
static bool holds(SdArray* array, Nd4jLong rows, const double* expected, int count) {
  SdArray* dense = sdArrayDup(array, 'c');
  const Nd4jLong* shape = sdArrayShapeInfo(dense);
  const bool same = shape != NULL && shape[0] == 2 && shape[1] == rows && rows * shape[2] == count &&
                    sameValues(sdArrayData(dense), expected, count);
  sdArrayDelete(dense);
  sdArrayDelete(array);
  return same;
}

static void checkViews(void) {
  double values[] = {1, 2, 3, 4, 5, 6};
  SdArray* x = sdArrayWrap(values, kMatrix, SD_HOST);
  CHECK(sdArrayData(x) == values && sdArrayDevice(x) == -1);
  CHECK(holds(sdArrayTo(x, SD_HOST), 2, values, 6));
  CHECK(holds(sdArrayPermute(x, (int[]){1, 0}, 2), 3, (double[]){1, 4, 2, 5, 3, 6}, 6));
  CHECK(holds(sdArrayReshape(x, (Nd4jLong[]){6, 1}, 2), 6, values, 6));
  CHECK(holds(sdArraySlice(x, 1, 2, 2, -2), 2, (double[]){3, 1, 6, 4}, 4));
  CHECK(sdArraySlice(x, 1, 2, 2, 1) == NULL && refused());

  SdArray* columns = sdArrayDup(x, 'f');
  CHECK(sameValues(sdArrayData(columns), (double[]){1, 4, 2, 5, 3, 6}, 6));
  sdArrayDelete(columns);
  sdArrayDelete(x);

  const int seven = 7;
  SdArray* number = sdArrayNumber(&seven, kInt32, kFloat64);
  CHECK(sdArrayShapeInfo(number)[0] == 0 && sdArrayShapeInfo(number)[1] == kFloat64Bits);
  CHECK(holds(sdArrayBroadcastTo(number, (Nd4jLong[]){1, 2}, 2), 1, (double[]){7, 7}, 2));
  sdArrayDelete(number);
}

static void checkEagerGradients(void) {
  double values[] = {1, 2, 3, 4, 5, 6};
  SdArray* x = sdArrayWrap(values, kMatrix, SD_HOST);
  SdArray* squares = sdArrayAllocate(kMatrix, SD_HOST);
  SdArray* sums = sdArrayAllocate((Nd4jLong[]){2, 2, 1, 1, 1, kFloat64Bits, 1, 'c'}, SD_HOST);
  CHECK(!sdArrayIsTracked(x) && sdArrayRequireGradient(x) == 0 && sdArrayIsTracked(x));

  /* By position, as a binding in another language lays it out. */
  const SdArguments arguments = {NULL, 0, (Nd4jLong[]){1}, 1, (bool[]){true}, 1, NULL, 0};
  CHECK(sdExecute(hashOf("multiply"), (const SdArray*[]){x, x}, 2, &squares, 1, NULL) == 0);
  CHECK(sdExecute(hashOf("reduce_sum"), (const SdArray*[]){squares}, 1, &sums, 1, &arguments) == 0);
  SdArray* detached = sdArrayDetach(sums);
  CHECK(sdArrayIsTracked(sums) && !sdArrayIsTracked(detached));
  CHECK(holds(detached, 2, (double[]){14, 77}, 2));
  CHECK(sdArrayBackward(sums) == 0);
  CHECK(holds(sdArrayGradient(x), 2, (double[]){2, 4, 6, 8, 10, 12}, 6));
  sdArrayDelete(sums);
  sdArrayDelete(squares);
  sdArrayDelete(x);
}

void checkArrays(void) {
  checkViews();
  checkEagerGradients();
}
