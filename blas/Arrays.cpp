// Array handles and eager gradients.
#include "blas/Call.h"
#include "blas/Handles.h"
#include "libnd4j/DeviceMemory.h"
#include "libnd4j/PendingWork.h"
#include "libnd4j/Types.h"
#include "ops/Eager.h"
#include "ops/ElementJobs.h"
#include "ops/Registry.h"
#include "sd/Npy.h"

using sd::capi::arrayOf;
using sd::capi::guarded;
using sd::capi::handleOn;
using sd::capi::listOf;
using sd::capi::required;
using sd::capi::statusOf;

namespace {

sd::NDArray numberBeside(const void* value, int dataType, int besideType, bool forArithmetic) {
  const sd::NDArray number(const_cast<void*>(value), sd::ShapeInfo(sd::dataTypeFromNumber(dataType), {}));
  return number.cast(sd::typeOfNumber(number, sd::dataTypeFromNumber(besideType), forArithmetic));
}

std::vector<const sd::NDArray*> arraysOf(const SdArray* const* inputs, int count) {
  std::vector<const sd::NDArray*> arrays;
  for (const SdArray* input : listOf(inputs, count, sd::capi::kMaxArrays, "inputs"))
    arrays.push_back(input == nullptr ? nullptr : &input->array);
  return arrays;
}

}  // namespace

SdArray* sdArrayAllocate(const Nd4jLong* shapeInfo, int device) {
  return handleOn(
      [&] { return sd::NDArray::uninitialized(sd::ShapeInfo(shapeInfo), sd::capi::deviceNumbered(device)); });
}

SdArray* sdArrayWrap(void* data, const Nd4jLong* shapeInfo, int device) {
  return handleOn([&] {
    sd::NDArray array(data, sd::ShapeInfo(shapeInfo), sd::capi::deviceNumbered(device));
    // A kernel's fault would end all use of the GPU in this process.
    if (device != SD_HOST && !array.isEmpty()) sd::deviceMemory().locateOnGpu(data);
    return array;
  });
}

SdArray* sdArrayNumber(const void* value, int dataType, int besideType) {
  return handleOn([&] { return numberBeside(value, dataType, besideType, false); });
}

SdArray* sdArrayNumberFor(Nd4jLong hash, const void* value, int dataType, int besideType) {
  return handleOn(
      [&] { return numberBeside(value, dataType, besideType, definitionOf(sd::capi::findOp(hash)).isArithmetic()); });
}

void sdArrayDelete(SdArray* array) { delete array; }

void* sdArrayData(const SdArray* array) {
  return guarded([&] { return arrayOf(array).buffer(); });
}

const Nd4jLong* sdArrayShapeInfo(const SdArray* array) {
  return guarded([&] { return arrayOf(array).shapeInfo(); });
}

int sdArrayDevice(const SdArray* array) {
  return sd::capi::numberOf([&] { return sd::capi::deviceNumber(arrayOf(array).device()); });
}

SdArray* sdArrayTo(const SdArray* array, int device) {
  return handleOn([&] { return arrayOf(array).to(sd::capi::deviceNumbered(device)); });
}

int sdArrayWait(const SdArray* array) {
  return sd::capi::statusOf([&] { sd::waitFor(arrayOf(array)); });
}

SdArray* sdArrayDup(const SdArray* array, char order) {
  return handleOn([&] { return arrayOf(array).dup(order); });
}

SdArray* sdArrayPermute(const SdArray* array, const int* axes, int count) {
  return handleOn([&] { return arrayOf(array).permute(listOf(axes, count, sd::kMaxRank, "axes")); });
}

SdArray* sdArraySlice(const SdArray* array, int axis, Nd4jLong first, Nd4jLong count, Nd4jLong step) {
  return handleOn([&] { return arrayOf(array).slice(axis, first, count, step); });
}

SdArray* sdArrayReshape(const SdArray* array, const Nd4jLong* extents, int rank) {
  return handleOn([&] { return arrayOf(array).reshape(listOf(extents, rank, sd::kMaxRank, "extents")); });
}

SdArray* sdArrayBroadcastTo(const SdArray* array, const Nd4jLong* extents, int rank) {
  return handleOn([&] { return arrayOf(array).broadcastTo(listOf(extents, rank, sd::kMaxRank, "extents")); });
}

SdArray* sdArrayLoad(const char* path) {
  return handleOn([&] { return sd::loadNpy(sd::capi::textOf(path, "the path")); });
}

int sdArraySave(const SdArray* array, const char* path) {
  return statusOf([&] { sd::saveNpy(sd::capi::textOf(path, "the path"), arrayOf(array)); });
}

int sdArrayRequireGradient(SdArray* array) {
  return statusOf([&] { required(array, "an array").array.requireGradient(); });
}

bool sdArrayIsTracked(const SdArray* array) {
  return guarded([&] { return arrayOf(array).isTracked(); });
}

SdArray* sdArrayDetach(const SdArray* array) {
  return handleOn([&] { return arrayOf(array).detach(); });
}

int sdArrayBackward(const SdArray* loss) {
  return statusOf([&] { arrayOf(loss).backward(); });
}

SdArray* sdArrayGradient(const SdArray* array) {
  return handleOn([&] { return arrayOf(array).gradient(); });
}

int sdEvaluate(Nd4jLong hash, const SdArray* const* inputs, int inputCount, const SdArguments* arguments, bool views,
               SdArray** outputs, int capacity) {
  return sd::capi::numberOf([&] {
    listOf(outputs, capacity, sd::capi::kMaxArrays, "outputs");
    sd::ops::Results results;
    const sd::ops::DeclarableOp& op = sd::capi::findOp(hash);
    const std::vector<const sd::NDArray*> from = arraysOf(inputs, inputCount);
    sd::ops::evaluate({definitionOf(op), from, parametersOf(op, sd::capi::argumentsOf(arguments), from)}, views,
                      results);
    std::vector<std::unique_ptr<SdArray>> made(std::min(results.size(), capacity));
    for (size_t i = 0; i < made.size(); ++i) made[i].reset(results[i].has_value() ? new SdArray{*results[i]} : nullptr);
    for (size_t i = 0; i < made.size(); ++i) outputs[i] = made[i].release();
    return results.size();
  });
}

int sdExecute(Nd4jLong hash, const SdArray* const* inputs, int inputCount, SdArray* const* outputs, int outputCount,
              const SdArguments* arguments) {
  return statusOf([&] {
    const std::vector<const sd::NDArray*> from = arraysOf(inputs, inputCount);
    std::vector<sd::NDArray*> to;
    for (SdArray* output : listOf(outputs, outputCount, sd::capi::kMaxArrays, "outputs"))
      to.push_back(output == nullptr ? nullptr : &output->array);
    sd::capi::findOp(hash).executeWith(from, to, sd::capi::argumentsOf(arguments));
  });
}
