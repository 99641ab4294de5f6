/* Graphs: building, running, files, and libnd4j's way to run a file. */
#include <SdGraph.h>
#include <stdio.h>
#include <string.h>

#include "client.h"

static const Nd4jLong kPair[] = {1, 2, 1, kFloat64Bits, 1, 'c'};

/* Whether an array has two given elements. It deletes the handle. */
static bool holds(SdArray* array, double first, double second) {
  const bool same = sameValues(sdArrayData(array), (double[]){first, second}, 2);
  sdArrayDelete(array);
  return same;
}

static bool isNamed(const SdVariable* variable, const char* name) {
  return variable != NULL && strcmp(sdVariableName(variable), name) == 0;
}

/* z = x * w + b, which is the loss too, and its largest element. */
static SdGraph* build(void) {
  double values[] = {2, 3};
  SdArray* array = sdArrayWrap(values, kPair, SD_HOST);
  SdGraph* graph = sdGraphCreate();
  SdVariable* x = sdGraphPlaceholder(graph, "x", kFloat64, (Nd4jLong[]){-1}, 1);
  SdVariable* w = sdGraphVariable(graph, "w", array);
  SdVariable* b = sdGraphConstant(graph, NULL, array);
  SdVariable* product = NULL;
  SdVariable* z = NULL;
  SdVariable* top = NULL;
  const SdArguments highest = {
      .t = (double[]){100}, .tCount = 1, .i = NULL, .iCount = 0, .b = NULL, .bCount = 0, .d = NULL, .dCount = 0};
  CHECK(sdGraphApply(graph, "multiply", (const SdVariable*[]){x, w}, 2, NULL, &product, 1) == 1);
  CHECK(sdGraphApply(graph, "add", (const SdVariable*[]){product, b}, 2, NULL, &z, 1) == 1);
  CHECK(sdGraphApply(graph, "percentile", (const SdVariable*[]){z}, 1, &highest, &top, 1) == 1);
  CHECK(sdGraphApply(graph, "no such op", (const SdVariable*[]){z}, 1, NULL, NULL, 0) == -1 && refused());
  CHECK(sdVariableRename(z, "z") == 0 && isNamed(z, "z") && sdVariableRename(top, "top") == 0);
  CHECK(sdVariableName(b)[0] != '\0');
  CHECK(sdGraphSetLosses(graph, (const char*[]){"z"}, 1) == 0);

  SdVariable* made[] = {w, b, z, x, product, top};
  const int kinds[] = {SD_VARIABLE, SD_CONSTANT, SD_ARRAY, SD_PLACEHOLDER};
  for (int i = 0; i < COUNT(kinds); ++i) CHECK(kinds[i] == i && sdVariableType(made[i]) == i);
  CHECK(sdVariableDataType(z) == kFloat64);

  values[0] = 4;
  CHECK(sdVariableSetValue(w, array) == 0 && holds(sdVariableValue(w), 4, 3) && holds(sdVariableValue(b), 2, 3));

  SdVariable* listed[COUNT(made)] = {NULL};
  CHECK(sdGraphVariables(graph, listed, COUNT(listed)) == COUNT(made) && isNamed(listed[COUNT(made) - 1], "top"));
  for (int i = 0; i < COUNT(made); ++i) {
    sdVariableDelete(listed[i]);
    sdVariableDelete(made[i]);
  }
  sdArrayDelete(array);
  return graph;
}

/* Checks what `build` made, and deletes it. */
static void checkBuilt(SdGraph* graph, bool fuse) {
  SdVariable* loss = NULL;
  SdVariable* w = sdGraphFind(graph, "w");
  CHECK(sdGraphLosses(graph, &loss, 1) == 1 && isNamed(loss, "z") && isNamed(w, "w"));
  CHECK(sdGraphFind(graph, "absent") == NULL && refused());
  sdVariableDelete(loss);
  sdVariableDelete(w);

  const char* outputs[] = {"z", "top"};
  SdPreparedGraph* prepared = sdGraphPrepare(graph, outputs, 2, (const char*[]){"w"}, 1, outputs, fuse ? 1 : 0, fuse);
  sdGraphDelete(graph);
  double values[] = {5, 7};
  SdArray* x = sdArrayWrap(values, kPair, SD_HOST);
  SdArray* results[3] = {NULL};
  CHECK(sdPreparedGraphRun(prepared, (const char*[]){"x"}, (const SdArray*[]){x}, 1, results, 3) == 0);
  CHECK(holds(results[0], 22, 24) && holds(results[2], 5, 7));
  CHECK(sameValues(sdArrayData(results[1]), (double[]){24}, 1));
  sdArrayDelete(results[1]);
  sdArrayDelete(x);
  sdPreparedGraphDelete(prepared);
}

/* Whether a FlatResult has the bytes of these two values side by side. It deletes the wrapper. */
static bool reports(OpaqueResultWrapper* result, double first, double second) {
  const double values[] = {first, second};
  const unsigned char* wanted = (const unsigned char*)values;
  const unsigned char* bytes = getResultWrapperPointer(result);
  bool found = false;
  for (Nd4jLong at = 0; at + (Nd4jLong)sizeof values <= getResultWrapperSize(result); ++at) {
    found = found || memcmp(bytes + at, wanted, sizeof values) == 0;
  }
  deleteResultWrapper(result);
  return found;
}

static void checkFlatExecution(void) {
  double values[] = {3, 11};
  SdArray* array = sdArrayWrap(values, kPair, SD_HOST);
  SdGraph* graph = sdGraphCreate();
  SdVariable* x = sdGraphVariable(graph, "x", array);
  CHECK(sdGraphApply(graph, "square", (const SdVariable*[]){x}, 1, NULL, NULL, 0) == 1);
  OpaqueResultWrapper* file = sdGraphToBytes(graph);
  CHECK(reports(executeFlatGraph(NULL, getResultWrapperPointer(file)), 9, 121));
  CHECK(reports(executeFlatGraphSized(NULL, getResultWrapperPointer(file), getResultWrapperSize(file)), 9, 121));
  CHECK(executeFlatGraphSized(NULL, getResultWrapperPointer(file), 16) == NULL && refused());
  deleteResultWrapper(file);
  sdVariableDelete(x);
  sdGraphDelete(graph);
  sdArrayDelete(array);
}

void checkGraphs(const char* scratchFile) {
  SdGraph* graph = build();
  OpaqueResultWrapper* bytes = sdGraphToBytes(graph);
  CHECK(sdGraphSave(graph, scratchFile) == 0);
  checkBuilt(graph, true);
  checkBuilt(sdGraphFromBytes(getResultWrapperPointer(bytes), getResultWrapperSize(bytes)), false);
  checkBuilt(sdGraphLoad(scratchFile), true);
  deleteResultWrapper(bytes);
  CHECK(remove(scratchFile) == 0);
  checkFlatExecution();
}
