// Optimiser handles and their rules.
#include "SdFit.h"
#include "blas/Handles.h"
#include "sd/Optimizer.h"

struct SdOptimizer {
  sd::fitting::Optimizer optimizer;
};

using namespace sd::capi;
using sd::fitting::Optimizer;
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
