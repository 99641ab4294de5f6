/* Custom ops, through tables of pointers and through contexts. */
#include <stddef.h>
#include <string.h>

#include "client.h"

static Nd4jLong matrix[] = {2, 2, 3, 3, 1, kFloat64Bits, 1, 'c'};
static Nd4jLong row[] = {1, 3, 1, kFloat64Bits, 1, 'c'};
static Nd4jLong pair[] = {1, 2, 1, kFloat64Bits, 1, 'c'};
static Nd4jLong column[] = {2, 2, 1, 1, 1, kFloat64Bits, 1, 'c'};
static const double kPowers[] = {1, 4, 27, 4, 25, 216};

static void checkTables(void) {
  double x[] = {1, 2, 3, 4, 5, 6};
  double y[] = {1, 2, 3};
  double z[6] = {0};
  Nd4jPointer inputs[] = {x, y};
  Nd4jPointer shapes[] = {matrix, row};
  Nd4jPointer misfits[] = {matrix, pair};
  Nd4jPointer outputs[] = {z};
  const Nd4jLong power = hashOf("Pow");
  CHECK(execCustomOp(NULL, power, inputs, shapes, 2, outputs, shapes, 1, NULL, 0, NULL, 0, NULL, 0, false) == 0);
  CHECK(sameValues(z, kPowers, 6));

  CHECK(execCustomOp(NULL, power, inputs, shapes, 1, outputs, shapes, 1, NULL, 0, NULL, 0, NULL, 0, false) == 20);
  CHECK(refused());
  CHECK(execCustomOp(NULL, power, inputs, misfits, 2, outputs, shapes, 1, NULL, 0, NULL, 0, NULL, 0, false) == 50);
  CHECK(refused());
  CHECK(execCustomOp(NULL, 12345, inputs, shapes, 2, outputs, shapes, 1, NULL, 0, NULL, 0, NULL, 0, false) == 1);
  CHECK(refused());
  CHECK(sameValues(z, kPowers, 6));

  Nd4jLong axis = 1;
  bool keepDims = true;
  double median = 50;
  Nd4jPointer reduced[] = {column, pair};
  CHECK(execCustomOp(NULL, hashOf("reduce_sum"), inputs, shapes, 1, outputs, reduced, 1, NULL, 0, &axis, 1, &keepDims,
                     1, false) == 0);
  CHECK(z[0] == 6 && z[1] == 15);
  CHECK(execCustomOp(NULL, hashOf("percentile"), inputs, shapes, 1, outputs, &reduced[1], 1, &median, 1, &axis, 1, NULL,
                     0, false) == 0);
  CHECK(z[0] == 2 && z[1] == 5);

  CHECK(execCustomOp(NULL, power, inputs, shapes, 2, NULL, NULL, 0, NULL, 0, NULL, 0, NULL, 0, true) == 0);
  CHECK(sameValues(x, kPowers, 6));
}

/* Each type's number and bits name the same type, which is as wide as it was. */
static void checkTypes(void) {
  static const struct {
    Nd4jLong number, bits;
    unsigned long long one;
    size_t width;
  } kTypes[] = {
      {1, 524288, 1, 1},
      {3, 4096, 0x3c00, 2},
      {17, 2048, 0x3f80, 2},
      {5, 8192, 0x3f800000, 4},
      {6, 16384, 0x3ff0000000000000, 8},
      {7, 32768, 1, 1},
      {8, 65536, 1, 2},
      {9, 131072, 1, 4},
      {10, 262144, 1, 8},
      {11, 8421376, 1, 1},
      {12, 8454144, 1, 2},
      {13, 8519680, 1, 4},
      {14, 8650752, 1, 8},
  };
  for (int i = 0; i < COUNT(kTypes); ++i) {
    double x = 1;
    unsigned char z[9] = {7, 7, 7, 7, 7, 7, 7, 7, 7};
    /* The longer of the two forms of rank 0, and the shorter. */
    Nd4jLong from[] = {0, 0, 0, kFloat64Bits, 1, 'c'};
    Nd4jLong to[] = {0, kTypes[i].bits, 1, 'c'};
    Nd4jLong number = kTypes[i].number;
    Nd4jPointer data[] = {&x, z};
    Nd4jPointer shapes[] = {from, to};
    CHECK(execCustomOp(NULL, hashOf("cast"), data, shapes, 1, &data[1], &shapes[1], 1, NULL, 0, &number, 1, NULL, 0,
                       false) == 0);
    CHECK(memcmp(z, &kTypes[i].one, kTypes[i].width) == 0 && z[kTypes[i].width] == 7);
    OpaqueShapeList* list = calculateOutputShapes(NULL, hashOf("cast"), shapes, 1, NULL, 0, &number, 1);
    CHECK(list != NULL && getShape(list, 0)[0] == 0 && getShape(list, 0)[1] == kTypes[i].bits);
    deleteShapeList(list);
  }
}

static void checkShapes(void) {
  Nd4jPointer shapes[] = {matrix, row, matrix};
  OpaqueShapeList* list = calculateOutputShapes(NULL, hashOf("Pow_bp"), shapes, 3, NULL, 0, NULL, 0);
  CHECK(getShapeListSize(list) == 2);
  CHECK(memcmp(getShape(list, 0), matrix, sizeof matrix) == 0 && memcmp(getShape(list, 1), row, sizeof row) == 0);
  deleteShapeList(list);

  double x[6] = {0};
  int axis = 0;
  Nd4jLong axisShape[] = {1, 1, 1, kInt32Bits, 1, 'c'};
  Nd4jPointer inputs[] = {x, &axis};
  shapes[1] = axisShape;
  list = calculateOutputShapes2(NULL, hashOf("reduce_sum"), inputs, shapes, 2, NULL, 0, NULL, 0, NULL, 0, NULL, 0);
  CHECK(getShapeListSize(list) == 1 && memcmp(getShape(list, 0), row, sizeof row) == 0);
  deleteShapeList(list);

  shapes[1] = pair;
  CHECK(calculateOutputShapes(NULL, hashOf("add"), shapes, 2, NULL, 0, NULL, 0) == NULL && refused());
}

static void checkContextArrays(void) {
  double x[] = {1, 2, 3, 4, 5, 6};
  double y[] = {1, 2, 3};
  double z[6] = {0};
  OpaqueContext* context = createGraphContext(1);
  setGraphContextCudaContext(context, NULL, NULL, NULL);
  ctxShapeFunctionOverride(context, true);
  ctxAllowHelpers(context, false);
  ctxSetExecutionMode(context, 1);
  setGraphContextInputArray(context, 0, x, matrix, NULL, NULL);
  setGraphContextInputArray(context, 1, y, row, NULL, NULL);
  setGraphContextOutputArray(context, 0, z, matrix, NULL, NULL);
  CHECK(execCustomOp2(NULL, hashOf("Pow"), context) == 0 && sameValues(z, kPowers, 6));
  CHECK(execCustomOp2(NULL, 12345, context) == 20 && refused());

  ctxPurge(context);
  CHECK(execCustomOp2(NULL, hashOf("Pow"), context) == 20 && refused());
  setGraphContextInputArray(context, 0, x, matrix, NULL, NULL);
  setGraphContextInputArray(context, 1, y, row, NULL, NULL);
  markGraphContextInplace(context, true);
  CHECK(execCustomOp2(NULL, hashOf("Pow"), context) == 0 && sameValues(x, kPowers, 6));

  OpaqueRandomGenerator* generator = getGraphContextRandomGenerator(context);
  setRandomGeneratorStates(generator, 119, 5);
  CHECK(getRandomGeneratorRootState(generator) == 119 && getRandomGeneratorNodeState(generator) == 5);
  deleteGraphContext(context);
}

static void checkContextArguments(void) {
  double x[] = {1, 2, 3, 4, 5, 6};
  double z[2] = {0};
  OpaqueDataBuffer* input = dbCreateExternalDataBuffer(6, kFloat64, x, NULL);
  OpaqueDataBuffer* output = dbCreateExternalDataBuffer(2, kFloat64, z, NULL);
  OpaqueContext* context = createGraphContext(2);
  double highest = 100;
  Nd4jLong axis = -1;
  int type = kFloat64;
  setGraphContextInputBuffer(context, 0, input, matrix, NULL);
  setGraphContextOutputBuffer(context, 0, output, pair, NULL);
  setGraphContextTArguments(context, &highest, 1);
  setGraphContextIArguments(context, &axis, 1);
  setGraphContextDArguments(context, &type, 1);
  CHECK(execCustomOp2(NULL, hashOf("percentile"), context) == 0 && z[0] == 3 && z[1] == 6);

  /* Only dy is wanted, so dx keeps its values. */
  double y[] = {2, 3};
  double dy[2] = {0};
  bool wanted[] = {false, true};
  for (int i = 0; i < 3; ++i) setGraphContextInputArray(context, i, y, pair, NULL, NULL);
  setGraphContextOutputArray(context, 1, dy, pair, NULL, NULL);
  setGraphContextBArguments(context, wanted, 2);
  CHECK(execCustomOp2(NULL, hashOf("multiply_bp"), context) == 0 && z[0] == 3 && dy[0] == 4 && dy[1] == 9);
  deleteGraphContext(context);
  deleteDataBuffer(input);
  deleteDataBuffer(output);
}

void checkCalls(void) {
  checkTables();
  checkTypes();
  checkShapes();
  checkContextArrays();
  checkContextArguments();
}
