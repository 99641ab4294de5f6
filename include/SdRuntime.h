/* What a service needs from C: limits for the whole process, as sd/Runtime.h describes them, and a check for graphs
 * that run on batches. Errors and handles are as in SdGraph.h. */
#ifndef SD_RUNTIME_H
#define SD_RUNTIME_H

#include "SdGraph.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most threads that a call from any thread uses. */
SD_EXPORT int sdThreadLimit(void);
SD_EXPORT int sdSetThreadLimit(int count);

/* In bytes of host memory. A limit of 0 is none. */
SD_EXPORT Nd4jLong sdMemoryInUse(void);
SD_EXPORT Nd4jLong sdMemoryLimit(void);
SD_EXPORT int sdSetMemoryLimit(Nd4jLong bytes);

/* Refuses an output whose part for one row depends on the other rows of a batch, on their number, or on the row's
 * position. The sample feeds the placeholders with at least 3 rows, along axis 0. */
SD_EXPORT int sdVariableRequireRowWise(const SdVariable* output, const char* const* names, const SdArray* const* sample,
                                       int count);

#ifdef __cplusplus
}
#endif

#endif
