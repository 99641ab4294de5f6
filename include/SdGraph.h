/* sdops's own C API, beside libnd4j's in NativeOps.h: arrays with eager gradients, and graphs. docs/graphs.md has the
 * details. Errors are reported as there: a refused call returns a non-zero status, null or -1, and sets the calling
 * thread's error. Texts are UTF-8. Each handle that a function returns is the caller's to delete. */
#ifndef SD_GRAPH_H
#define SD_GRAPH_H

#include "NativeOps.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, modernize-redundant-void-arg): C */
typedef struct SdArray SdArray;
typedef struct SdGraph SdGraph;
typedef struct SdVariable SdVariable;
typedef struct SdPreparedGraph SdPreparedGraph;

/* An op's T, I, B and D arguments. A null pointer to these stands for none. */
typedef struct SdArguments {
  const double* t;
  int tCount;
  const Nd4jLong* i;
  int iCount;
  const bool* b;
  int bCount;
  const int* d;
  int dCount;
} SdArguments;

enum { SD_HOST = -1 };
enum { SD_VARIABLE = 0, SD_CONSTANT = 1, SD_ARRAY = 2, SD_PLACEHOLDER = 3 };
enum { SD_FORMAT_FLAT_BUFFERS = 0, SD_FORMAT_ONNX = 1, SD_FORMAT_TENSORFLOW = 2 };

/* Arrays: handles on shared elements, as sd::NDArray is. A device is a GPU's index, or SD_HOST. */

/* Dense, in the shapeInfo's order. Its elements are not yet written. */
SD_EXPORT SdArray* sdArrayAllocate(const Nd4jLong* shapeInfo, int device);
/* Borrows the memory. */
SD_EXPORT SdArray* sdArrayWrap(void* data, const Nd4jLong* shapeInfo, int device);
/* A rank-0 array for a number of `dataType`, as an operand beside an array of `besideType`: it takes that type if
 * that can stand for it. */
SD_EXPORT SdArray* sdArrayNumber(const void* value, int dataType, int besideType);
/* Likewise for one op. If that is arithmetic, a number that a 16-bit float would round becomes float32. */
SD_EXPORT SdArray* sdArrayNumberFor(Nd4jLong hash, const void* value, int dataType, int besideType);
SD_EXPORT void sdArrayDelete(SdArray* array);
/* Both are valid while the handle lives, and are what execCustomOp takes. */
SD_EXPORT void* sdArrayData(const SdArray* array);
SD_EXPORT const Nd4jLong* sdArrayShapeInfo(const SdArray* array);
/* SD_HOST after a refusal too. */
SD_EXPORT int sdArrayDevice(const SdArray* array);
SD_EXPORT SdArray* sdArrayTo(const SdArray* array, int device);
/* Waits for the queued run that writes the array, if any, and fails if that has met a bad index or label. */
SD_EXPORT int sdArrayWait(const SdArray* array);
SD_EXPORT SdArray* sdArrayDup(const SdArray* array, char order);
SD_EXPORT SdArray* sdArrayPermute(const SdArray* array, const int* axes, int count);
SD_EXPORT SdArray* sdArraySlice(const SdArray* array, int axis, Nd4jLong first, Nd4jLong count, Nd4jLong step);
SD_EXPORT SdArray* sdArrayReshape(const SdArray* array, const Nd4jLong* extents, int rank);
SD_EXPORT SdArray* sdArrayBroadcastTo(const SdArray* array, const Nd4jLong* extents, int rank);
/* NumPy's .npy files. */
SD_EXPORT SdArray* sdArrayLoad(const char* path);
SD_EXPORT int sdArraySave(const SdArray* array, const char* path);

/* Eager gradients. */

SD_EXPORT int sdArrayRequireGradient(SdArray* array);
SD_EXPORT bool sdArrayIsTracked(const SdArray* array);
SD_EXPORT SdArray* sdArrayDetach(const SdArray* array);
SD_EXPORT int sdArrayBackward(const SdArray* loss);
SD_EXPORT SdArray* sdArrayGradient(const SdArray* array);
/* Runs an op into new arrays; with `views`, an op such as strided_slice gives views instead. Returns the number of
   outputs, of which it gives the first `capacity`, or -1. One that the arguments do not ask for is null. */
SD_EXPORT int sdEvaluate(Nd4jLong hash, const SdArray* const* inputs, int inputCount, const SdArguments* arguments,
                         bool views, SdArray** outputs, int capacity);
/* Runs an op into the caller's arrays. Unlike execCustomOp, it records the call if an input is tracked. */
SD_EXPORT int sdExecute(Nd4jLong hash, const SdArray* const* inputs, int inputCount, SdArray* const* outputs,
                        int outputCount, const SdArguments* arguments);

/* Graphs. A variable keeps its graph alive, and so does a prepared graph. A new value with a null or empty name
 * is given one. */

SD_EXPORT SdGraph* sdGraphCreate(void);
SD_EXPORT void sdGraphDelete(SdGraph* graph);
/* An extent of -1 takes any, and a rank of -1 any shape. */
SD_EXPORT SdVariable* sdGraphPlaceholder(SdGraph* graph, const char* name, int dataType, const Nd4jLong* extents,
                                         int rank);
SD_EXPORT SdVariable* sdGraphVariable(SdGraph* graph, const char* name, const SdArray* value);
SD_EXPORT SdVariable* sdGraphConstant(SdGraph* graph, const char* name, const SdArray* value);
/* Adds a node, and returns how many outputs it has. The first `capacity` of them go to `outputs`. */
SD_EXPORT int sdGraphApply(SdGraph* graph, const char* op, const SdVariable* const* inputs, int inputCount,
                           const SdArguments* arguments, SdVariable** outputs, int capacity);
/* Control flow, in two steps. `op` and `inputs` are the same in both:
 *
 *   "if_else"  the condition, and the operands. Its two bodies get the operands, and the first runs if it is true.
 *   "loop"     the most turns, a condition, and the states. Its body gets the turn's number and the states. That gives
 *              the next condition, the next states, and any values to stack.
 *   "scan"     `states` states, and the sequences. Its body gets the states and a slice of each sequence. That gives
 *              the next states, and any values to stack.
 *
 * First make each body, take its arguments from sdGraphInputs, and add nodes to it. They may read any outer value. */
SD_EXPORT SdGraph* sdGraphCreateBody(SdGraph* graph, const char* op, const SdVariable* const* inputs, int inputCount,
                                     int states);
/* Then add the node, as sdGraphApply does. `results` has `resultCount` for each body, one body after the other. A
 * loop's or a scan's outputs are the last states, and the stacks. */
SD_EXPORT int sdGraphApplyBodies(SdGraph* graph, const char* op, const SdVariable* const* inputs, int inputCount,
                                 int states, const SdGraph* const* bodies, const SdVariable* const* results,
                                 int resultCount, SdVariable** outputs, int capacity);
SD_EXPORT SdVariable* sdGraphFind(const SdGraph* graph, const char* name);
/* Whether sdGraphFind would find the name. */
SD_EXPORT bool sdGraphHas(const SdGraph* graph, const char* name);
/* Likewise return a count, and fill in as many as fit. */
SD_EXPORT int sdGraphVariables(const SdGraph* graph, SdVariable** variables, int capacity);
SD_EXPORT int sdGraphInputs(const SdGraph* graph, SdVariable** inputs, int capacity);
SD_EXPORT int sdGraphOutputs(const SdGraph* graph, SdVariable** outputs, int capacity);
SD_EXPORT int sdGraphLosses(const SdGraph* graph, SdVariable** losses, int capacity);
SD_EXPORT int sdGraphSetOutputs(SdGraph* graph, const char* const* names, int count);
SD_EXPORT int sdGraphSetLosses(SdGraph* graph, const char* const* names, int count);
/* Lets optimisers and fits train a float array, or freezes it. In a pattern, * stands for any text. */
SD_EXPORT int sdGraphSetTrainable(SdGraph* graph, const char* nameOrPattern, bool trainable);
/* Whether dropouts and batch norms take their training form, in optimisers' steps and in graphs prepared later. */
SD_EXPORT int sdGraphSetTrainingMode(SdGraph* graph, bool training);
/* For graphs prepared later: how many turns all loops of a run may take together, which is a million by default; and
 * whether float32 products may round their factors to bfloat16, on a CPU that has instructions for those. */
SD_EXPORT int sdGraphSetLoopLimit(SdGraph* graph, Nd4jLong turns);
SD_EXPORT int sdGraphSetBFloat16Products(SdGraph* graph, bool allowed);
/* Moves the variables to a GPU, where the graph then runs, or back to SD_HOST. */
SD_EXPORT int sdGraphTo(SdGraph* graph, int device);
/* SD_HOST after a refusal too. */
SD_EXPORT int sdGraphDevice(const SdGraph* graph);

SD_EXPORT void sdVariableDelete(SdVariable* variable);
/* Valid until the calling thread's next call of this function. */
SD_EXPORT const char* sdVariableName(const SdVariable* variable);
SD_EXPORT int sdVariableRename(SdVariable* variable, const char* name);
/* SD_VARIABLE and its kin. */
SD_EXPORT int sdVariableType(const SdVariable* variable);
/* Whether optimisers and fits change it. They refuse to start on an imported array that is undecided. */
enum { SD_TRAINED = 0, SD_FROZEN = 1, SD_UNDECIDED = 2 };
SD_EXPORT int sdVariableTraining(const SdVariable* variable);
SD_EXPORT int sdVariableDataType(const SdVariable* variable);
/* Returns the rank, and fills in as many extents as fit, with -1 for any. It is -1 too, with no error, if the rank is
 * unknown. */
SD_EXPORT int sdVariableExtents(const SdVariable* variable, Nd4jLong* extents, int capacity);
SD_EXPORT SdArray* sdVariableValue(const SdVariable* variable);
SD_EXPORT int sdVariableSetValue(SdVariable* variable, const SdArray* value);

/* With no losses, the gradients are those of the graph's own. */
SD_EXPORT SdPreparedGraph* sdGraphPrepare(const SdGraph* graph, const char* const* outputs, int outputCount,
                                          const char* const* gradients, int gradientCount, const char* const* losses,
                                          int lossCount, bool fuse);
/* `results` gets a handle for each output and then for each gradient; `resultCount` must be their number. */
SD_EXPORT int sdPreparedGraphRun(const SdPreparedGraph* prepared, const char* const* feedNames,
                                 const SdArray* const* feeds, int feedCount, SdArray** results, int resultCount);
/* Likewise, but it only queues the work on a cudaStream_t of the arrays' GPU. Call sdArrayWait on a result before you
 * change a feed or a variable, or read sdArrayData off that stream. */
SD_EXPORT int sdPreparedGraphRunOnStream(const SdPreparedGraph* prepared, void* stream, const char* const* feedNames,
                                         const SdArray* const* feeds, int feedCount, SdArray** results,
                                         int resultCount);
SD_EXPORT void sdPreparedGraphDelete(SdPreparedGraph* prepared);

/* A name that ends in .onnx or .pb is ONNX's or TensorFlow's, and any other SameDiff's. So are bytes with no format. */
SD_EXPORT SdGraph* sdGraphLoad(const char* path);
SD_EXPORT SdGraph* sdGraphFromBytes(const void* bytes, Nd4jLong length);
SD_EXPORT SdGraph* sdGraphFromBytesAs(const void* bytes, Nd4jLong length, int format);
/* A name that ends in .onnx gets an ONNX model of the outputs, and any other the whole graph in SameDiff's format. */
SD_EXPORT int sdGraphSave(const SdGraph* graph, const char* path);
SD_EXPORT OpaqueResultWrapper* sdGraphToBytes(const SdGraph* graph);
SD_EXPORT OpaqueResultWrapper* sdGraphToBytesAs(const SdGraph* graph, int format);
/* NOLINTEND(modernize-use-using, modernize-redundant-void-arg) */

#ifdef __cplusplus
}
#endif

#endif
