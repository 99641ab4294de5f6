/* The chance of passing a test after some hours of study, on made-up data: sigmoid(slope * hours + intercept). */
#include <SdFit.h>
#include <stdio.h>

enum { kFloat64 = 6 };

static SdVariable* apply(SdGraph* graph, const char* op, SdVariable* x, SdVariable* y) {
  const SdVariable* inputs[] = {x, y};
  SdVariable* z = NULL;
  sdGraphApply(graph, op, inputs, 2, NULL, &z, 1);
  sdVariableDelete(x);
  sdVariableDelete(y);
  return z;
}

int main(void) {
  double results[] = {0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1};
  const Nd4jLong shape[] = {1, 12, 1, 16384, 1, 'c'};
  SdArray* hours = sdArrayLinspace(kFloat64, 0.5, 6, 12);
  SdArray* passed = sdArrayWrap(results, shape, SD_HOST);
  SdArray* start = sdArrayLinspace(kFloat64, 0, 0, 1);

  SdGraph* graph = sdGraphCreate();
  SdVariable* logits =
      apply(graph, "multiply", sdGraphConstant(graph, "", hours), sdGraphVariable(graph, "slope", start));
  logits = apply(graph, "add", logits, sdGraphVariable(graph, "intercept", start));
  SdVariable* losses = apply(graph, "binary_cross_entropy", logits, sdGraphConstant(graph, "", passed));
  const SdVariable* terms[] = {losses};
  SdFit* fit = sdFit(SD_MAXIMIZE_LIKELIHOOD, terms, 1, NULL, NULL, 0, NULL);

  SdVariable* slope = sdGraphFind(graph, "slope");
  SdArray* value = sdVariableValue(slope);
  SdArray* error = sdFitStandardErrors(fit, "slope");
  const int failed = lastErrorCode();
  if (failed) fprintf(stderr, "%s\n", lastErrorMessage());
  if (!failed) printf("slope = %.4f +- %.4f\n", *(double*)sdArrayData(value), *(double*)sdArrayData(error));

  SdArray* arrays[] = {hours, passed, start, value, error};
  for (int i = 0; i < 5; ++i) sdArrayDelete(arrays[i]);
  sdVariableDelete(slope);
  sdVariableDelete(losses);
  sdFitDelete(fit);
  sdGraphDelete(graph);
  return failed;
}
