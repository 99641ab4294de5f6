// Whole fits.
#include "SdFit.h"
#include "blas/Handles.h"
#include "fitting/Fitter.h"

using namespace sd::capi;
using sd::fitting::FitOptions;

namespace {

const sd::fitting::Fit& fitOf(const SdFit* handle) { return required(handle, "the fit").fit; }

FitOptions optionsOf(const SdFitOptions& given) {
  FitOptions options{namesOf(given.frozen, given.frozenCount, "frozen variables"), given.maxIterations,
                     given.gradientTolerance};
  if (given.progress != nullptr) options.progress = std::bind_front(given.progress, given.context);
  options.weights = weightsOf(given.weights, given.weightVariable);
  return options;
}

}  // namespace

SdFitOptions sdFitDefaults() {
  static const FitOptions defaults;
  return {nullptr, 0, defaults.maxIterations, defaults.gradientTolerance, nullptr, nullptr, nullptr, nullptr};
}

SdFit* sdFit(int goal, const SdVariable* const* terms, int termCount, const char* const* dataNames,
             const SdArray* const* data, int dataCount, const SdFitOptions* options) {
  return guarded([&] {
    return new SdFit{sd::fitting::Fitter::fit(sd::fitting::Goal{goal}, variablesOf(terms, termCount),
                                              {namedArraysOf(dataNames, data, dataCount)},
                                              options == nullptr ? FitOptions() : optionsOf(*options))};
  });
}

void sdFitDelete(SdFit* fit) { delete fit; }

double sdFitLoss(const SdFit* fit) {
  return guarded([&] { return fitOf(fit).loss(); });
}

Nd4jLong sdFitIterations(const SdFit* fit) {
  return guarded([&] { return fitOf(fit).iterations(); });
}

int sdFitStop(const SdFit* fit) {
  return numberOf([&] { return static_cast<int>(fitOf(fit).stop()); });
}

int sdFitVariableCount(const SdFit* fit) {
  return numberOf([&] { return static_cast<int>(fitOf(fit).variables().size()); });
}

const char* sdFitVariable(const SdFit* fit, int index) {
  return guarded([&] {
    const std::vector<std::string>& names = fitOf(fit).variables();
    if (index < 0 || index >= std::ssize(names)) sd::refuse("the fit has no variable ", index);
    return names[index].c_str();
  });
}

bool sdFitHasCovariance(const SdFit* fit) {
  return guarded([&] { return fitOf(fit).hasCovariance(); });
}

SdArray* sdFitCovariance(const SdFit* fit) {
  return handleOn([&] { return fitOf(fit).covariance(); });
}

SdArray* sdFitStandardErrors(const SdFit* fit, const char* variable) {
  return handleOn([&] { return fitOf(fit).standardErrors(textOf(variable, "the name")); });
}
