// Ops by libnd4j's legacy numbers. Each entry point finds its arrays, and ops/nd4j/LegacyCalls.h runs the call.
#include <optional>
#include <utility>

#include "NativeOps.h"
#include "blas/Boundary.h"
#include "blas/DataBuffers.h"
#include "blas/DeviceArguments.h"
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
  Given x;
  Given y;
  Given z;
  void* extraParams = nullptr;
  Given dimensions = {};
};

std::vector<Long> dimensionsOf(const LegacyCall& call) {
  if (!ops::nd4j::isBroadcastFamily(call.family)) return {};
  const NDArray dimensions = call.dimensions.array("the dimensions", true);
  if (dimensions.lengthOf() > kMaxRank || !isInteger(dimensions.dataType())) {
    refuse("the dimensions must be at most ", kMaxRank, " integers, not ", dimensions.shape());
  }
  return dimensions.toVector<Long>();
}

void execute(const LegacyCall& call) {
  const Kernels& kernels = *ops::nd4j::binaryOpNumbered({call.family, call.number}).elementLoops();
  NDArray x = call.x.array("x");
  NDArray y = call.y.array(ops::nd4j::isScalarFamily(call.family) ? "the scalar" : "y");
  if (x.isEmpty() || y.isEmpty()) return;
  NDArray z = call.z.array("z");

  std::optional<NDArray> falseValue;
  if (ops::nd4j::isBoolFamily(call.family) && kernels.resultType == ResultType::Logical &&
      call.extraParams != nullptr) {
    // ND4J passes a device pointer here when the arrays are on a GPU.
    const Device device = z.device().isHost() ? Device::host() : deviceMemory().locate(call.extraParams);
    falseValue.emplace(call.extraParams, ShapeInfo(x.dataType(), {}), device);
  }
  ops::nd4j::executeBinary({call.family, call.number}, std::move(x), std::move(y), z, dimensionsOf(call),
                           falseValue.has_value() ? &*falseValue : nullptr);
  call.z.buffer->markWritten();
}

void run(Nd4jPointer* extraPointers, const LegacyCall& call) {
  const StreamScope stream(streamAmong(extraPointers));
  guarded([&] { within([&] { execute(call); }, call.function, ' ', call.number); });
}

}  // namespace
}  // namespace sd::capi

using sd::capi::run;
using sd::ops::nd4j::Family;

// NOLINTNEXTLINE(bugprone-macro-parentheses): declares parameters
#define SD_ARRAY(NAME) OpaqueDataBuffer *NAME, const Nd4jLong *NAME##ShapeInfo, const Nd4jLong *

void execScalar(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(scalar), void* extraParams) {
  run(extraPointers,
      {"execScalar", Family::Scalar, opNum, {x, xShapeInfo}, {scalar, scalarShapeInfo}, {z, zShapeInfo}, extraParams});
}

void execScalarBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(z), SD_ARRAY(scalar),
                    void* extraParams) {
  run(extraPointers, {"execScalarBool",
                      Family::ScalarBool,
                      opNum,
                      {x, xShapeInfo},
                      {scalar, scalarShapeInfo},
                      {z, zShapeInfo},
                      extraParams});
}

void execPairwiseTransform(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z),
                           void* extraParams) {
  run(extraPointers, {"execPairwiseTransform",
                      Family::Pairwise,
                      opNum,
                      {x, xShapeInfo},
                      {y, yShapeInfo},
                      {z, zShapeInfo},
                      extraParams});
}

void execPairwiseTransformBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z),
                               void* extraParams) {
  run(extraPointers, {"execPairwiseTransformBool",
                      Family::PairwiseBool,
                      opNum,
                      {x, xShapeInfo},
                      {y, yShapeInfo},
                      {z, zShapeInfo},
                      extraParams});
}

void execBroadcast(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z), SD_ARRAY(dimensions)) {
  run(extraPointers, {"execBroadcast",
                      Family::Broadcast,
                      opNum,
                      {x, xShapeInfo},
                      {y, yShapeInfo},
                      {z, zShapeInfo},
                      nullptr,
                      {dimensions, dimensionsShapeInfo}});
}

void execBroadcastBool(Nd4jPointer* extraPointers, int opNum, SD_ARRAY(x), SD_ARRAY(y), SD_ARRAY(z), void* extraParams,
                       SD_ARRAY(dimensions)) {
  run(extraPointers, {"execBroadcastBool",
                      Family::BroadcastBool,
                      opNum,
                      {x, xShapeInfo},
                      {y, yShapeInfo},
                      {z, zShapeInfo},
                      extraParams,
                      {dimensions, dimensionsShapeInfo}});
}
