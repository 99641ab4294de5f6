// Gradients and Hessians that can be differentiated again, of tracked arrays and of a graph's variables.
#include "SdFit.h"
#include "blas/Handles.h"

using namespace sd::capi;
using sd::NDArray;

int sdArrayDifferentiate(const SdArray* y, const SdArray* const* xs, int count, SdArray** gradients) {
  return statusOf([&] {
    listOf(gradients, count, sd::graph::kMaxVariables, "gradients");
    std::vector<NDArray> arrays;
    for (const SdArray* x : listOf(xs, count, count, "arrays")) arrays.push_back(arrayOf(x));
    handOver(arrayOf(y).differentiate(arrays), gradients, count);
  });
}

SdArray* sdArrayHessianTimes(const SdArray* y, const SdArray* x, const SdArray* vector) {
  return handleOn([&] { return arrayOf(y).hessianTimes(arrayOf(x), arrayOf(vector)); });
}

SdArray* sdArrayHessian(const SdArray* y, const SdArray* x) {
  return handleOn([&] { return arrayOf(y).hessian(arrayOf(x)); });
}

int sdVariableDifferentiate(const SdVariable* y, const SdVariable* const* xs, int count, SdVariable** gradients) {
  return statusOf([&] {
    listOf(gradients, count, sd::graph::kMaxVariables, "gradients");
    handOver(variableOf(y).differentiate(variablesOf(xs, count)), gradients, count);
  });
}

SdVariable* sdVariableHessianTimes(const SdVariable* y, const SdVariable* x, const SdVariable* vector) {
  return guarded([&] { return new SdVariable{variableOf(y).hessianTimes(variableOf(x), variableOf(vector))}; });
}

SdVariable* sdVariableHessian(const SdVariable* y, const SdVariable* x) {
  return guarded([&] { return new SdVariable{variableOf(y).hessian(variableOf(x))}; });
}
