// New arrays, derivatives and optimisers.
#include "SdFit.h"
#include "blas/Handles.h"
#include "libnd4j/Types.h"
#include "sd/Optimizer.h"
#include "sd/Random.h"

struct SdOptimizer {
  sd::fitting::Optimizer optimizer;
};

using namespace sd::capi;
using sd::dataTypeFromNumber;
using sd::NDArray;
using sd::fitting::Optimizer;
using sd::fitting::Random;
using sd::fitting::Rule;

namespace {

Optimizer optimizerOf(const SdOptimizer* handle) { return required(handle, "the optimiser").optimizer; }

Rule ruleOf(const SdRule* given) {
  const auto& [kind, rate, momentum, beta2, epsilon, weightDecay, clipNorm] = required(given, "the rule");
  return {Rule::Kind{kind}, rate, momentum, beta2, epsilon, weightDecay, clipNorm};
}

SdRule inC(const Rule& rule) {
  return {
      static_cast<int>(rule.kind), rule.rate, rule.momentum, rule.beta2, rule.epsilon, rule.weightDecay, rule.clipNorm};
}

void report(double loss, double* target) {
  if (target != nullptr) *target = loss;
}

}  // namespace

SdArray* sdArrayArange(int dataType, double start, double limit, double step) {
  return handleOn([&] { return NDArray::arange(dataTypeFromNumber(dataType), start, limit, step); });
}

SdArray* sdArrayLinspace(int dataType, double first, double last, Nd4jLong count) {
  return handleOn([&] { return NDArray::linspace(dataTypeFromNumber(dataType), first, last, count); });
}

SdArray* sdArrayEye(int dataType, Nd4jLong size) {
  return handleOn([&] { return NDArray::eye(dataTypeFromNumber(dataType), size); });
}

SdArray* sdRandomUniform(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank, double low,
                         double high) {
  return handleOn([&] {
    return Random(seed, stream)
        .uniform(dataTypeFromNumber(dataType), listOf(extents, rank, sd::kMaxRank, "extents"), low, high);
  });
}

SdArray* sdRandomNormal(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank, double mean,
                        double deviation) {
  return handleOn([&] {
    return Random(seed, stream)
        .normal(dataTypeFromNumber(dataType), listOf(extents, rank, sd::kMaxRank, "extents"), mean, deviation);
  });
}

SdArray* sdRandomPermutation(uint64_t seed, uint64_t stream, Nd4jLong count) {
  return handleOn([&] { return Random(seed, stream).permutation(count); });
}

int sdRandomBatches(uint64_t seed, uint64_t stream, const char* const* names, const SdArray* const* arrays, int count,
                    Nd4jLong rows, SdArray** batches, int capacity) {
  return numberOf([&] {
    listOf(batches, capacity, std::numeric_limits<int>::max(), "batches");
    const auto all = Random(seed, stream).batches(namedArraysOf(names, arrays, count), rows);
    std::vector<NDArray> parts;
    for (const sd::graph::NamedArrays& batch : std::span(all).first(std::min<size_t>(all.size(), capacity))) {
      for (const char* name : std::span(names, count)) parts.push_back(batch.at(name));
    }
    handOver(parts, batches, static_cast<int>(parts.size()));
    return static_cast<int>(all.size());
  });
}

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

SdRule sdRuleSgd(double rate, double momentum) { return inC(Rule::sgd(rate, momentum)); }

SdRule sdRuleAdam(double rate, double weightDecay) { return inC(Rule::adamW(rate, weightDecay)); }

SdOptimizer* sdOptimizerForGraph(const SdVariable* loss, const SdRule* rule) {
  return guarded([&] { return new SdOptimizer{{variableOf(loss), ruleOf(rule)}}; });
}

SdOptimizer* sdOptimizerForArrays(const char* const* names, const SdArray* const* tracked, int count,
                                  const SdRule* rule) {
  return guarded([&] { return new SdOptimizer{{namedArraysOf(names, tracked, count), ruleOf(rule)}}; });
}

void sdOptimizerDelete(SdOptimizer* optimizer) { delete optimizer; }

int sdOptimizerStep(SdOptimizer* optimizer, const char* const* feedNames, const SdArray* const* feeds, int feedCount,
                    double* lossBefore) {
  return statusOf([&] { report(optimizerOf(optimizer).step(namedArraysOf(feedNames, feeds, feedCount)), lossBefore); });
}

int sdOptimizerStepOn(SdOptimizer* optimizer, const SdArray* loss, double* lossBefore) {
  return statusOf([&] { report(optimizerOf(optimizer).step(arrayOf(loss)), lossBefore); });
}

Nd4jLong sdOptimizerSteps(const SdOptimizer* optimizer) {
  return guarded([&] { return optimizerOf(optimizer).steps(); });
}

double sdOptimizerRate(const SdOptimizer* optimizer) {
  return guarded([&] { return optimizerOf(optimizer).rate(); });
}

int sdOptimizerSetRate(SdOptimizer* optimizer, double rate) {
  return statusOf([&] { optimizerOf(optimizer).setRate(rate); });
}

int sdOptimizerSetFrozen(SdOptimizer* optimizer, const char* name, bool frozen) {
  return statusOf([&] { optimizerOf(optimizer).setFrozen(textOf(name, "the name"), frozen); });
}

int sdOptimizerSave(const SdOptimizer* optimizer, const char* path) {
  return statusOf([&] { optimizerOf(optimizer).save(textOf(path, "the path")); });
}

int sdOptimizerLoad(SdOptimizer* optimizer, const char* path) {
  return statusOf([&] { optimizerOf(optimizer).load(textOf(path, "the path")); });
}
