/* Fitting from C: random arrays, derivatives, optimisers and whole fits, as sd/Random.h, sd/Derivatives.h,
 * sd/Optimizer.h and sd/Fit.h describe them. Errors and handles are as in SdGraph.h. */
#ifndef SD_FIT_H
#define SD_FIT_H

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): C */

#include "SdGraph.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): C */
typedef struct SdOptimizer SdOptimizer;
typedef struct SdFit SdFit;

/* Arrays from a few numbers. */

SD_EXPORT SdArray* sdArrayArange(int dataType, double start, double limit, double step);
SD_EXPORT SdArray* sdArrayLinspace(int dataType, double first, double last, Nd4jLong count);
SD_EXPORT SdArray* sdArrayEye(int dataType, Nd4jLong size);

/* The bits follow from the seed and the stream. */
SD_EXPORT SdArray* sdRandomUniform(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank,
                                   double low, double high);
SD_EXPORT SdArray* sdRandomNormal(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank,
                                  double mean, double deviation);
SD_EXPORT SdArray* sdRandomIntegers(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank,
                                    Nd4jLong low, Nd4jLong high);
SD_EXPORT SdArray* sdRandomChoice(uint64_t seed, uint64_t stream, const SdArray* weights, Nd4jLong count, bool replace);
SD_EXPORT SdArray* sdRandomPermutation(uint64_t seed, uint64_t stream, Nd4jLong count);
/* Returns the number of batches. For each of the first `capacity`, `batches` gets `count` handles in the arrays' order.
 */
SD_EXPORT int sdRandomBatches(uint64_t seed, uint64_t stream, const char* const* names, const SdArray* const* arrays,
                              int count, Nd4jLong rows, SdArray** batches, int capacity);

/* Derivatives of the sum of y's elements, which can be differentiated again. `gradients` gets one for each x. */

SD_EXPORT int sdArrayDifferentiate(const SdArray* y, const SdArray* const* xs, int count, SdArray** gradients);
SD_EXPORT SdArray* sdArrayHessianTimes(const SdArray* y, const SdArray* x, const SdArray* vector);
SD_EXPORT SdArray* sdArrayHessian(const SdArray* y, const SdArray* x);
SD_EXPORT int sdVariableDifferentiate(const SdVariable* y, const SdVariable* const* xs, int count,
                                      SdVariable** gradients);
SD_EXPORT SdVariable* sdVariableHessianTimes(const SdVariable* y, const SdVariable* x, const SdVariable* vector);
SD_EXPORT SdVariable* sdVariableHessian(const SdVariable* y, const SdVariable* x);

/* Optimisers. */

enum { SD_SGD = 0, SD_ADAM = 1 };

typedef struct SdRule {
  int kind;
  double rate;
  double momentum;
  double beta2;
  double epsilon;
  double weightDecay;
  double clipNorm;
} SdRule;

SD_EXPORT SdRule sdRuleSgd(double rate, double momentum);
/* With a weight decay, it is AdamW. */
SD_EXPORT SdRule sdRuleAdam(double rate, double weightDecay);

SD_EXPORT SdOptimizer* sdOptimizerForGraph(const SdVariable* loss, const SdRule* rule);
SD_EXPORT SdOptimizer* sdOptimizerForArrays(const char* const* names, const SdArray* const* tracked, int count,
                                            const SdRule* rule);
SD_EXPORT void sdOptimizerDelete(SdOptimizer* optimizer);
/* The first is for a graph, and the second for tracked arrays. `lossBefore` may be null. */
SD_EXPORT int sdOptimizerStep(SdOptimizer* optimizer, const char* const* feedNames, const SdArray* const* feeds,
                              int feedCount, double* lossBefore);
SD_EXPORT int sdOptimizerStepOn(SdOptimizer* optimizer, const SdArray* loss, double* lossBefore);
SD_EXPORT Nd4jLong sdOptimizerSteps(const SdOptimizer* optimizer);
SD_EXPORT double sdOptimizerRate(const SdOptimizer* optimizer);
SD_EXPORT int sdOptimizerSetRate(SdOptimizer* optimizer, double rate);
SD_EXPORT int sdOptimizerSetFrozen(SdOptimizer* optimizer, const char* name, bool frozen);
SD_EXPORT int sdOptimizerSave(const SdOptimizer* optimizer, const char* path);
SD_EXPORT int sdOptimizerLoad(SdOptimizer* optimizer, const char* path);

/* Whole fits. */

/* What the terms are: a loss, a negative log-likelihood, or residuals. */
enum { SD_MINIMIZE = 0, SD_MAXIMIZE_LIKELIHOOD = 1, SD_LEAST_SQUARES = 2 };
enum { SD_CONVERGED = 0, SD_ITERATION_LIMIT = 1, SD_STALLED = 2, SD_STOPPED_BY_CALLBACK = 3 };

typedef struct SdFitOptions {
  const char* const* frozen;
  int frozenCount;
  Nd4jLong maxIterations;
  double gradientTolerance;
  /* It may be null. */
  bool (*progress)(void* context, Nd4jLong iteration, double loss);
  void* context;
  /* The terms' weights, as an array or as a value of the graph. At most one of the two is not null. */
  const SdArray* weights;
  const SdVariable* weightVariable;
} SdFitOptions;

SD_EXPORT SdFitOptions sdFitDefaults(void); /* NOLINT(modernize-redundant-void-arg) */
/* It takes the elements of all the terms. Null options are the defaults. */
SD_EXPORT SdFit* sdFit(int goal, const SdVariable* const* terms, int termCount, const char* const* dataNames,
                       const SdArray* const* data, int dataCount, const SdFitOptions* options);
SD_EXPORT void sdFitDelete(SdFit* fit);
SD_EXPORT double sdFitLoss(const SdFit* fit);
SD_EXPORT Nd4jLong sdFitIterations(const SdFit* fit);
SD_EXPORT int sdFitStop(const SdFit* fit);
SD_EXPORT int sdFitVariableCount(const SdFit* fit);
/* Valid while the fit lives. */
SD_EXPORT const char* sdFitVariable(const SdFit* fit, int index);
SD_EXPORT bool sdFitHasCovariance(const SdFit* fit);
SD_EXPORT SdArray* sdFitCovariance(const SdFit* fit);
SD_EXPORT SdArray* sdFitStandardErrors(const SdFit* fit, const char* variable);
/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
