// Ops by libnd4j's legacy numbers. Each entry point finds its arrays, and ops/nd4j/LegacyCalls.h runs the call.
#include <optional>
#include <utility>

#include "NativeOps.h"
#include "blas/Boundary.h"
#include "blas/DataBuffers.h"
#include "blas/DeviceArguments.h"
#include "blas/RandomGenerators.h"
#include "libnd4j/InlineVector.h"
#include "libnd4j/Types.h"
#include "ops/nd4j/LegacyCalls.h"
#include "sd/Kernels.h"

namespace sd::capi {
namespace {

using ops::nd4j::Family;

struct Given {
  OpaqueDataBuffer* buffer = nullptr;
  const Long* shapeInfo = nullptr;

  NDArray array(const char* name, bool onHost = false) const {
    const auto find = [&] {
      const ShapeInfo shape(shapeInfo);
      if (buffer == nullptr) return NDArray(nullptr, shape);
      return onHost ? buffer->storage->array(DataBuffer::Side::Host, buffer->offset, shape) : buffer->array(shape);
    };
    return within(find, name);
  }
};

struct LegacyCall {
  const char* function;
  Family family;
  int number;
  /// Of x and y, those that the function has.
  std::array<std::optional<Given>, 2> inputs;
  Given z;
  void* extraParams = nullptr;
  std::optional<Given> dimensions = {};
  bool isCorrected = false;
  void* generator = nullptr;
};

std::vector<Long> dimensionsOf(const LegacyCall& call) {
  if (!call.dimensions.has_value()) return {};
  const NDArray dimensions = call.dimensions->array("the dimensions", true);
  if (dimensions.lengthOf() > kMaxRank || !isInteger(dimensions.dataType())) {
    refuse("the dimensions must be at most ", kMaxRank, " integers, not ", dimensions.shape());
  }
  return dimensions.toVector<Long>();
}

/// ND4J passes a device pointer to them when the arrays are on a GPU.
NDArray extraArgumentsOf(const LegacyCall& call, const ShapeInfo& shape, const NDArray& z) {
  return {call.extraParams, shape, z.device().isHost() ? Device::host() : deviceMemory().locate(call.extraParams)};
}

void executeElementwise(const LegacyCall& call, const Kernels& kernels) {
  NDArray x = call.inputs[0]->array("x");
  NDArray y = call.inputs[1]->array(ops::nd4j::isScalarFamily(call.family) ? "the scalar" : "y");
  if (x.isEmpty() || y.isEmpty()) return;
  NDArray z = call.z.array("z");

  std::optional<NDArray> falseValue;
  if (ops::nd4j::isBoolFamily(call.family) && kernels.resultType == ResultType::Logical && call.extraParams != nullptr)
    falseValue = extraArgumentsOf(call, ShapeInfo(x.dataType(), {}), z);
  ops::nd4j::executeBinary({call.family, call.number}, std::move(x), std::move(y), z, dimensionsOf(call),
                           falseValue.has_value() ? &*falseValue : nullptr);
  call.z.buffer->markWritten();
}

void execute(const LegacyCall& call) {
  const ops::nd4j::NumberedOp meaning = ops::nd4j::meaningInCalls({call.family, call.number});
  if (meaning.op != nullptr && meaning.isBinary()) return executeElementwise(call, *meaning.op->elementLoops());
  InlineVector<NDArray, 2> arrays(2);
  InlineVector<const NDArray*, 2> inputs(2);
  for (const std::optional<Given>& input : call.inputs) {
    if (input.has_value()) inputs.emplace(&arrays.emplace(input->array(inputs.size() == 0 ? "x" : "y")));
  }
  NDArray z = call.z.array("z");
  const std::vector<Long> dimensions = dimensionsOf(call);
  Arguments arguments{.i = dimensions, .b = {call.isCorrected}};
  if (meaning.extraCount > 0 && call.extraParams != nullptr) {
    const bool haveTypeOfZ = call.family == Family::Random || isFloat(z.dataType());
    const ShapeInfo shape(haveTypeOfZ ? z.dataType() : arrays[0].dataType(), {meaning.extraCount});
    arguments.t = extraArgumentsOf(call, shape, z).toVector<double>();
  }
  auto* generator = static_cast<OpaqueRandomGenerator*>(call.generator);
  ops::nd4j::executeNumbered({call.family, call.number},
                             {inputs.items(), {&z}, arguments, generator == nullptr ? nullptr : &generator->stream});
  if (call.z.buffer != nullptr) call.z.buffer->markWritten();
}

void run(Nd4jPointer* extraPointers, const LegacyCall& call) {
  const StreamScope stream(streamAmong(extraPointers));
  guarded([&] { within([&] { execute(call); }, call.function, ' ', call.number); });
}

}  // namespace
}  // namespace sd::capi

using sd::capi::run;
using sd::ops::nd4j::Family;

// NOLINTBEGIN(bugprone-macro-parentheses): they declare parameters and functions
#define SD_ARRAY(NAME) OpaqueDataBuffer *NAME, const Nd4jLong *NAME##ShapeInfo, const Nd4jLong *
#define SD_GIVEN(NAME) \
  sd::capi::Given { NAME, NAME##ShapeInfo }
#define SD_SLICES const Nd4jLong*, const Nd4jLong*

/// An entry point with these further parameters. The rest are LegacyCall's members, from the inputs on.
#define SD_ENTRY(NAME, FAMILY, PARAMETERS, ...)                          \
  void NAME(Nd4jPointer* extraPointers, int opNum, SD_LIST PARAMETERS) { \
    run(extraPointers, {#NAME, Family::FAMILY, opNum, __VA_ARGS__});     \
  }
#define SD_LIST(...) __VA_ARGS__

#define SD_X {SD_GIVEN(x)}, SD_GIVEN(z)
#define SD_X_AND_Y {SD_GIVEN(x), SD_GIVEN(y)}, SD_GIVEN(z)

#define SD_SCALAR(NAME, FAMILY)                                                                                    \
  SD_ENTRY(NAME, FAMILY, (SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(y), void* extraParams), SD_X_AND_Y, extraParams)      \
  SD_ENTRY(NAME##Tad, FAMILY,                                                                                      \
           (SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(y), void* extraParams, SD_ARRAY(dimensions), SD_SLICES, SD_SLICES), \
           SD_X_AND_Y, extraParams, SD_GIVEN(dimensions))
#define SD_PAIRWISE(NAME, FAMILY) \
  SD_ENTRY(NAME, FAMILY, (SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z), void* extraParams), SD_X_AND_Y, extraParams)
#define SD_TRANSFORM(FAMILY) \
  SD_ENTRY(exec##FAMILY, FAMILY, (SD_ARRAY(x), SD_ARRAY(z), void* extraParams), SD_X, extraParams)
#define SD_REDUCTION(WHOLE, ALONG, FAMILY)                                                                        \
  SD_ENTRY(WHOLE, FAMILY, (SD_ARRAY(x), void* extraParams, SD_ARRAY(z)), SD_X, extraParams)                       \
  SD_ENTRY(ALONG, FAMILY, (SD_ARRAY(x), void* extraParams, SD_ARRAY(z), SD_ARRAY(dimensions)), SD_X, extraParams, \
           SD_GIVEN(dimensions))
#define SD_VARIANCE(NAME)                                                                                            \
  SD_ENTRY(NAME, SummaryStats, (SD_ARRAY(x), void* extraParams, SD_ARRAY(z), bool biasCorrected), SD_X, extraParams, \
           {}, biasCorrected)
#define SD_DISTANCE(WHOLE, ALONG, FAMILY)                                                                          \
  SD_ENTRY(WHOLE, Reduce3, (SD_ARRAY(x), void* extraParams, SD_ARRAY(y), SD_ARRAY(z)), SD_X_AND_Y, extraParams)    \
  SD_ENTRY(ALONG, FAMILY,                                                                                          \
           (SD_ARRAY(x), void* extraParams, SD_ARRAY(y), SD_ARRAY(z), SD_ARRAY(dimensions), SD_SLICES, SD_SLICES), \
           SD_X_AND_Y, extraParams, SD_GIVEN(dimensions))
// NOLINTEND(bugprone-macro-parentheses)

SD_SCALAR(execScalar, Scalar)
SD_SCALAR(execScalarBool, ScalarBool)
SD_PAIRWISE(execPairwiseTransform, Pairwise)
SD_PAIRWISE(execPairwiseTransformBool, PairwiseBool)
SD_ENTRY(execBroadcast, Broadcast, (SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z), SD_ARRAY(dimensions)), SD_X_AND_Y, nullptr,
         SD_GIVEN(dimensions))
SD_ENTRY(execBroadcastBool, BroadcastBool,
         (SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z), void* extraParams, SD_ARRAY(dimensions)), SD_X_AND_Y, extraParams,
         SD_GIVEN(dimensions))

SD_TRANSFORM(TransformSame)
SD_TRANSFORM(TransformStrict)
SD_TRANSFORM(TransformFloat)
SD_TRANSFORM(TransformBool)
SD_TRANSFORM(TransformAny)

SD_REDUCTION(execReduceSame, execReduceSame2, ReduceSame)
SD_REDUCTION(execReduceFloat, execReduceFloat2, ReduceFloat)
SD_REDUCTION(execReduceBool, execReduceBool2, ReduceBool)
SD_REDUCTION(execReduceLong, execReduceLong2, ReduceLong)
SD_REDUCTION(execIndexReduceScalar, execIndexReduce, IndexReduce)
SD_VARIANCE(execSummaryStats)
SD_VARIANCE(execSummaryStatsScalar)
SD_ENTRY(execSummaryStatsTad, SummaryStats,
         (SD_ARRAY(x), void* extraParams, SD_ARRAY(z), SD_ARRAY(dimensions), bool biasCorrected, SD_SLICES), SD_X,
         extraParams, SD_GIVEN(dimensions), biasCorrected)
SD_DISTANCE(execReduce3, execReduce3Tad, Reduce3)
SD_DISTANCE(execReduce3Scalar, execReduce3All, AllPairs)

SD_ENTRY(execRandom, Random, (Nd4jPointer state, SD_ARRAY(z), void* extraParams), {}, SD_GIVEN(z), extraParams, {},
         false, state)
SD_ENTRY(execRandom2, Random, (Nd4jPointer state, SD_ARRAY(x), SD_ARRAY(z), void* extraParams), SD_X, extraParams, {},
         false, state)
SD_ENTRY(execRandom3, Random, (Nd4jPointer state, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z), void* extraParams), SD_X_AND_Y,
         extraParams, {}, false, state)
