/* The C API: libnd4j's functions for custom ops, with the same signatures. docs/c-api.md has the details.
 *
 * No function throws or aborts. A refused call returns a non-zero status or null, sets the calling thread's error and
 * leaves its outputs untouched. `extraPointers` and every "special" (device) argument may be null.
 *
 * libnd4jcpu reads no device argument. In libnd4jcuda, a table of n buffers has 2n entries: host pointers, then device
 * pointers. A stream, the context's or `extraPointers[1]`, is the address of a cudaStream_t. */
#ifndef SD_NATIVE_OPS_H
#define SD_NATIVE_OPS_H

#include <stdbool.h> /* NOLINT(modernize-deprecated-headers): C */

#include "sd/Export.h"
#include "sd/Status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, modernize-redundant-void-arg): C */
typedef long long Nd4jLong;
typedef void* Nd4jPointer;
typedef struct OpaqueContext OpaqueContext;
typedef struct OpaqueDataBuffer OpaqueDataBuffer;
typedef struct OpaqueRandomGenerator OpaqueRandomGenerator;
typedef struct OpaqueResultWrapper OpaqueResultWrapper;
typedef struct OpaqueShapeList OpaqueShapeList;

/* Errors, for each thread. A later success leaves them; reading the message resets the code to 0. */

SD_EXPORT int lastErrorCode(void);
SD_EXPORT const char* lastErrorMessage(void);

/* Ops. */

/* One record `name:hash:inputs:outputs:inplace:tArgs:iArgs:;` for each name and synonym. */
SD_EXPORT const char* getAllCustomOps(void);

/* With `isInplace` and no outputs, output i is input i. */
SD_EXPORT int execCustomOp(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer* inputBuffers,
                           Nd4jPointer* inputShapes, int numInputs, Nd4jPointer* outputBuffers,
                           Nd4jPointer* outputShapes, int numOutputs, double* tArgs, int numTArgs, Nd4jLong* iArgs,
                           int numIArgs, bool* bArgs, int numBArgs, bool isInplace);
SD_EXPORT int execCustomOp2(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer opContext);

/* Output shapes. The list owns them. */

SD_EXPORT OpaqueShapeList* calculateOutputShapes(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer* inputShapes,
                                                 int numInputShapes, double* tArgs, int numTArgs, Nd4jLong* iArgs,
                                                 int numIArgs);
SD_EXPORT OpaqueShapeList* calculateOutputShapes2(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer* inputBuffers,
                                                  Nd4jPointer* inputShapes, int numInputShapes, double* tArgs,
                                                  int numTArgs, Nd4jLong* iArgs, int numIArgs, bool* bArgs,
                                                  int numBArgs, int* dArgs, int numDArgs);
SD_EXPORT Nd4jLong getShapeListSize(OpaqueShapeList* list);
SD_EXPORT const Nd4jLong* getShape(OpaqueShapeList* list, Nd4jLong i);
SD_EXPORT void deleteShapeList(Nd4jPointer shapeList);

/* Contexts: the arrays and arguments of an execCustomOp2 call. Data is borrowed; shapes and arguments are copied. */

SD_EXPORT OpaqueContext* createGraphContext(int nodeId);
SD_EXPORT void deleteGraphContext(OpaqueContext* context);
SD_EXPORT void setGraphContextInputArray(OpaqueContext* context, int index, void* buffer, void* shapeInfo,
                                         void* specialBuffer, void* specialShapeInfo);
SD_EXPORT void setGraphContextOutputArray(OpaqueContext* context, int index, void* buffer, void* shapeInfo,
                                          void* specialBuffer, void* specialShapeInfo);
SD_EXPORT void setGraphContextInputBuffer(OpaqueContext* context, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                          void* specialShapeInfo);
SD_EXPORT void setGraphContextOutputBuffer(OpaqueContext* context, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                           void* specialShapeInfo);
SD_EXPORT void setGraphContextTArguments(OpaqueContext* context, double* arguments, int numberOfArguments);
SD_EXPORT void setGraphContextIArguments(OpaqueContext* context, Nd4jLong* arguments, int numberOfArguments);
SD_EXPORT void setGraphContextBArguments(OpaqueContext* context, bool* arguments, int numberOfArguments);
SD_EXPORT void setGraphContextDArguments(OpaqueContext* context, int* arguments, int numberOfArguments);
/* In place, an output i that is not set is input i. */
SD_EXPORT void markGraphContextInplace(OpaqueContext* context, bool reallyInplace);
/* Drops the arrays and keeps the arguments. */
SD_EXPORT void ctxPurge(OpaqueContext* context);
SD_EXPORT void setGraphContextCudaContext(OpaqueContext* context, void* stream, void* reductionPointer,
                                          void* allocationPointer);
/* These three change no result: output shapes are always checked, and there are no helpers or modes. */
SD_EXPORT void ctxShapeFunctionOverride(OpaqueContext* context, bool reallyOverride);
SD_EXPORT void ctxAllowHelpers(OpaqueContext* context, bool reallyAllow);
SD_EXPORT void ctxSetExecutionMode(OpaqueContext* context, int execMode);
/* ND4J's random ops draw from the context's generator once its states are set, and until then anew at each call. */
SD_EXPORT OpaqueRandomGenerator* getGraphContextRandomGenerator(OpaqueContext* context);

/* ND4J's random generator, which gives ND4J's numbers for a seed. A root seed of 0 stands for the clock. */

SD_EXPORT OpaqueRandomGenerator* createRandomGenerator(Nd4jLong rootSeed, Nd4jLong nodeSeed);
SD_EXPORT void deleteRandomGenerator(OpaqueRandomGenerator* generator);
SD_EXPORT void setRandomGeneratorStates(OpaqueRandomGenerator* generator, Nd4jLong rootSeed, Nd4jLong nodeSeed);
SD_EXPORT Nd4jLong getRandomGeneratorRootState(OpaqueRandomGenerator* generator);
SD_EXPORT Nd4jLong getRandomGeneratorNodeState(OpaqueRandomGenerator* generator);
/* The fractions are from 0 up to 1, with 23 bits. The integers are not negative. */
SD_EXPORT float getRandomGeneratorNextFloat(OpaqueRandomGenerator* generator);
SD_EXPORT double getRandomGeneratorNextDouble(OpaqueRandomGenerator* generator);
SD_EXPORT int getRandomGeneratorNextInt(OpaqueRandomGenerator* generator);
SD_EXPORT Nd4jLong getRandomGeneratorNextLong(OpaqueRandomGenerator* generator);

/* Data buffers: handles on shared storage. */

/* Filled with zeros. Where there is a GPU the memory is on it, and with `allocateBoth` on the host too. */
SD_EXPORT OpaqueDataBuffer* allocateDataBuffer(Nd4jLong elements, int dataType, bool allocateBoth);
SD_EXPORT OpaqueDataBuffer* dbAllocateDataBuffer(Nd4jLong elements, int dataType, bool allocateBoth);
SD_EXPORT OpaqueDataBuffer* dbCreateExternalDataBuffer(Nd4jLong elements, int dataType, Nd4jPointer primary,
                                                       Nd4jPointer special);
/* Length and offset are in bytes, from the start of the storage. */
SD_EXPORT OpaqueDataBuffer* dbCreateView(OpaqueDataBuffer* buffer, Nd4jLong length, Nd4jLong offset);
SD_EXPORT Nd4jPointer dbPrimaryBuffer(OpaqueDataBuffer* buffer);
SD_EXPORT Nd4jPointer dbSpecialBuffer(OpaqueDataBuffer* buffer);
SD_EXPORT void dbSetPrimaryBuffer(OpaqueDataBuffer* buffer, Nd4jPointer primary, Nd4jLong elements);
SD_EXPORT void dbSetSpecialBuffer(OpaqueDataBuffer* buffer, Nd4jPointer special, Nd4jLong elements);
SD_EXPORT void dbExpand(OpaqueDataBuffer* buffer, Nd4jLong elements);
SD_EXPORT void dbExpandBuffer(OpaqueDataBuffer* buffer, Nd4jLong elements);
/* Frees the storage, for all views. */
SD_EXPORT void dbClose(OpaqueDataBuffer* buffer);
/* Frees one handle, and the storage with the last. */
SD_EXPORT void deleteDataBuffer(OpaqueDataBuffer* buffer);
SD_EXPORT void dbAllocatePrimaryBuffer(OpaqueDataBuffer* buffer);
SD_EXPORT void dbAllocateSpecialBuffer(OpaqueDataBuffer* buffer);
/* A write makes the other side stale, a read declares its own side current, and a sync copies to a stale side. */
SD_EXPORT void dbSyncToPrimary(OpaqueDataBuffer* buffer);
SD_EXPORT void dbSyncToSpecial(OpaqueDataBuffer* buffer);
SD_EXPORT void dbTickHostRead(OpaqueDataBuffer* buffer);
SD_EXPORT void dbTickHostWrite(OpaqueDataBuffer* buffer);
SD_EXPORT void dbTickDeviceRead(OpaqueDataBuffer* buffer);
SD_EXPORT void dbTickDeviceWrite(OpaqueDataBuffer* buffer);
/* -1 if only the host is current, 1 if only the device is, else 0. */
SD_EXPORT int dbLocality(OpaqueDataBuffer* buffer);
SD_EXPORT int dbDeviceId(OpaqueDataBuffer* buffer);
SD_EXPORT void dbSetDeviceId(OpaqueDataBuffer* buffer, int deviceId);

/* The GPUs that this process can use: 0 in libnd4jcpu, and without a driver. */
SD_EXPORT int getAvailableDevices(void);

/* Ops by libnd4j's legacy numbers. They report only through lastErrorCode. An elementwise op does nothing if an input
 * is empty. `extraParams` holds the op's extra arguments: in z's type if that is a float, and otherwise in
 * x's. The shapes and offsets of slices are not read. */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): declares parameters */
#define SD_ARRAY(NAME) OpaqueDataBuffer *NAME, const Nd4jLong *NAME##ShapeInfo, const Nd4jLong *NAME##DeviceShapeInfo
/* y is the scalar. */
SD_EXPORT void execScalar(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(y),
                          void* extraParams);
SD_EXPORT void execScalarBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(y),
                              void* extraParams);
SD_EXPORT void execPairwiseTransform(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z),
                                     void* extraParams);
SD_EXPORT void execPairwiseTransformBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z),
                                         void* extraParams);
/* `dimensions` lists the axes of x that y spans. */
SD_EXPORT void execBroadcast(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z),
                             SD_ARRAY(dimensions));
SD_EXPORT void execBroadcastBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z),
                                 void* extraParams, SD_ARRAY(dimensions));
/* y has a scalar for each slice along the dimensions. */
SD_EXPORT void execScalarTad(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(y),
                             void* extraParams, SD_ARRAY(dimensions), const Nd4jLong* sliceShapeInfo,
                             const Nd4jLong* sliceOffsets, const Nd4jLong* otherSliceShapeInfo,
                             const Nd4jLong* otherSliceOffsets);
SD_EXPORT void execScalarBoolTad(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(y),
                                 void* extraParams, SD_ARRAY(dimensions), const Nd4jLong* sliceShapeInfo,
                                 const Nd4jLong* sliceOffsets, const Nd4jLong* otherSliceShapeInfo,
                                 const Nd4jLong* otherSliceOffsets);
SD_EXPORT void execTransformSame(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), void* extraParams);
SD_EXPORT void execTransformStrict(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), void* extraParams);
SD_EXPORT void execTransformFloat(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), void* extraParams);
SD_EXPORT void execTransformBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), void* extraParams);
SD_EXPORT void execTransformAny(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), void* extraParams);
/* These reduce all of x. */
SD_EXPORT void execReduceSame(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z));
SD_EXPORT void execReduceFloat(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z));
SD_EXPORT void execReduceBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z));
SD_EXPORT void execReduceLong(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z));
SD_EXPORT void execIndexReduceScalar(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams,
                                     SD_ARRAY(z));
/* These reduce x along the dimensions. */
SD_EXPORT void execReduceSame2(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z),
                               SD_ARRAY(dimensions));
SD_EXPORT void execReduceFloat2(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z),
                                SD_ARRAY(dimensions));
SD_EXPORT void execReduceBool2(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z),
                               SD_ARRAY(dimensions));
SD_EXPORT void execReduceLong2(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z),
                               SD_ARRAY(dimensions));
SD_EXPORT void execIndexReduce(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z),
                               SD_ARRAY(dimensions));
/* Variances and standard deviations. */
SD_EXPORT void execSummaryStats(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z),
                                bool biasCorrected);
SD_EXPORT void execSummaryStatsScalar(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams,
                                      SD_ARRAY(z), bool biasCorrected);
SD_EXPORT void execSummaryStatsTad(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(z),
                                   SD_ARRAY(dimensions), bool biasCorrected, const Nd4jLong* sliceShapeInfo,
                                   const Nd4jLong* sliceOffsets);
/* Distances between x and y: of the whole arrays; of slices at the same place; and of each slice of x from each of y.
 */
SD_EXPORT void execReduce3(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(y),
                           SD_ARRAY(z));
SD_EXPORT void execReduce3Scalar(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(y),
                                 SD_ARRAY(z));
SD_EXPORT void execReduce3Tad(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(y),
                              SD_ARRAY(z), SD_ARRAY(dimensions), const Nd4jLong* sliceShapeInfo,
                              const Nd4jLong* sliceOffsets, const Nd4jLong* otherSliceShapeInfo,
                              const Nd4jLong* otherSliceOffsets);
SD_EXPORT void execReduce3All(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), void* extraParams, SD_ARRAY(y),
                              SD_ARRAY(z), SD_ARRAY(dimensions), const Nd4jLong* sliceShapeInfo,
                              const Nd4jLong* sliceOffsets, const Nd4jLong* otherSliceShapeInfo,
                              const Nd4jLong* otherSliceOffsets);
/* Distributions. `state` is an OpaqueRandomGenerator, which they advance. */
SD_EXPORT void execRandom(Nd4jPointer* extraPointers, int opNum, Nd4jPointer state, SD_ARRAY(z), void* extraParams);
SD_EXPORT void execRandom2(Nd4jPointer* extraPointers, int opNum, Nd4jPointer state, SD_ARRAY(x), SD_ARRAY(z),
                           void* extraParams);
SD_EXPORT void execRandom3(Nd4jPointer* extraPointers, int opNum, Nd4jPointer state, SD_ARRAY(x), SD_ARRAY(y),
                           SD_ARRAY(z), void* extraParams);
#undef SD_ARRAY

/* SameDiff's FlatBuffers graphs. The result is a FlatResult, which the wrapper owns. */

/* With no length, it cannot tell a cut buffer. */
SD_EXPORT OpaqueResultWrapper* executeFlatGraph(Nd4jPointer* extraPointers, Nd4jPointer flatGraph);
/* Verifies the buffer first. */
SD_EXPORT OpaqueResultWrapper* executeFlatGraphSized(Nd4jPointer* extraPointers, const void* flatGraph,
                                                     Nd4jLong length);
SD_EXPORT Nd4jLong getResultWrapperSize(OpaqueResultWrapper* wrapper);
SD_EXPORT Nd4jPointer getResultWrapperPointer(OpaqueResultWrapper* wrapper);
SD_EXPORT void deleteResultWrapper(Nd4jPointer wrapper);

/* Threads. The first three wrap OpenMP. The others change nothing: an op's cost decides when threads pay. */

SD_EXPORT int ompGetMaxThreads(void);
SD_EXPORT int ompGetNumThreads(void);
SD_EXPORT void setOmpNumThreads(int threads);
SD_EXPORT void setOmpMinThreads(int threads);
SD_EXPORT void setElementThreshold(int elements);
SD_EXPORT void setTADThreshold(int count);
/* NOLINTEND(modernize-use-using, modernize-redundant-void-arg) */

#ifdef __cplusplus
}
#endif

#endif
