// Ops by libnd4j's legacy numbers. Each entry point only lines its operands up; the kernels are the custom ops'.
#include <algorithm>
#include <utility>

#include "NativeOps.h"
#include "blas/Boundary.h"
#include "blas/DataBuffers.h"
#include "blas/DeviceArguments.h"
#include "libnd4j/Views.h"
#include "ops/nd4j/Numbers.h"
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

/// The same elements under other extents. As in libnd4j, a vector may stand for any shape of its length.
NDArray linedUp(const NDArray& array, ListView<Long> extents) {
  const Long length = array.lengthOf();
  const bool flat = sameButForUnitAxes(array.extents(), {length}) || sameButForUnitAxes(extents, {length});
  if (!sameButForUnitAxes(array.extents(), extents) &&
      !(flat && ShapeInfo(array.dataType(), extents).length() == length)) {
    refuse("an operand has shape ", array.extents(), ", but must have shape ", extents);
  }
  const std::optional<View> view = reshaped(array.shape(), extents);
  return view.has_value() ? viewOf(array, *view) : array.reshape(extents);
}

/// `part`, spread over the given axes of `whole`.
NDArray spanning(const NDArray& part, const NDArray& whole, const NDArray& dimensions) {
  if (dimensions.lengthOf() > kMaxRank || !isInteger(dimensions.dataType())) {
    refuse("the dimensions must be at most ", kMaxRank, " integers, not ", dimensions.shape());
  }
  const AxisSet spanned = axisSetOf(dimensions.toVector<Long>(), whole.rankOf());
  AxisValues extents(whole.extents());
  for (int axis = 0; axis < whole.rankOf(); ++axis) {
    if (!spanned[axis]) extents[axis] = 1;
  }
  return linedUp(part, extents);
}

void execute(const LegacyCall& call) {
  const Kernels& kernels = *ops::nd4j::binaryOpNumbered({call.family, call.number}).elementLoops();
  const bool isScalar = call.family == Family::Scalar || call.family == Family::ScalarBool;
  const bool isBroadcast = call.family == Family::Broadcast || call.family == Family::BroadcastBool;
  const bool isBool =
      call.family == Family::ScalarBool || call.family == Family::PairwiseBool || call.family == Family::BroadcastBool;
  NDArray x = call.x.array("x");
  NDArray y = call.y.array(isScalar ? "the scalar" : "y");
  if (x.isEmpty() || y.isEmpty()) return;
  NDArray z = call.z.array("z");

  if (!isBroadcast) {
    y = linedUp(y, isScalar ? ListView<Long>() : x.extents());
  } else if (std::pair(x.lengthOf(), x.rankOf()) < std::pair(y.lengthOf(), y.rankOf())) {
    x = spanning(x, y, call.dimensions.array("the dimensions", true));
  } else {
    y = spanning(y, x, call.dimensions.array("the dimensions", true));
  }
  if (isBool && kernels.resultType == ResultType::Logical && call.extraParams != nullptr) {
    // ND4J passes a device pointer here when the arrays are on a GPU.
    const Device device = z.device().isHost() ? Device::host() : deviceMemory().locate(call.extraParams);
    const NDArray falseValue(call.extraParams, ShapeInfo(x.dataType(), {}), device);
    x = x != falseValue;
    y = y != falseValue;
  }
  applyBroadcast(kernels, x, y, z);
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
