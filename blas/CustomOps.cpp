// Calls that take tables of raw pointers.
#include "NativeOps.h"
#include "blas/Call.h"
#include "blas/DeviceArguments.h"

struct OpaqueShapeList {
  sd::ShapeList shapes;
};

using sd::capi::argumentsOf;
using sd::capi::guarded;
using sd::capi::kMaxArrays;
using sd::capi::listOf;
using sd::capi::Pointers;
using sd::capi::required;

namespace {

const Nd4jLong* asShapeInfo(Nd4jPointer pointer) { return static_cast<const Nd4jLong*>(pointer); }

/// What Call::addInput and addOutput take, for one entry of a table.
auto entryOf(Nd4jPointer* buffers, Nd4jPointer* shapes, int count, int index) {
  return [=](auto make) {
    const Pointers data = Pointers::inTable(buffers, count, index);
    // A small call on the host is spared the copies of its shapes.
    if (!data.isOnDevice()) return make(data.host, asShapeInfo(shapes[index]));
    make(data.array(sd::ShapeInfo(asShapeInfo(shapes[index]))));
  };
}

}  // namespace

const char* getAllCustomOps() {
  return guarded([] { return sd::ops::OpRegistrator::getInstance().getAllCustomOperations(); });
}

[[gnu::flatten]] int execCustomOp(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer* inputBuffers,
                                  Nd4jPointer* inputShapes, int numInputs, Nd4jPointer* outputBuffers,
                                  Nd4jPointer* outputShapes, int numOutputs, double* tArgs, int numTArgs,
                                  Nd4jLong* iArgs, int numIArgs, bool* bArgs, int numBArgs, bool isInplace) {
  return sd::capi::statusOf([&] {
    const auto inputs = listOf(inputBuffers, numInputs, kMaxArrays, "inputs");
    const auto outputs = listOf(outputBuffers, numOutputs, kMaxArrays, "outputs");
    listOf(inputShapes, numInputs, kMaxArrays, "input shapes");
    listOf(outputShapes, numOutputs, kMaxArrays, "output shapes");
    const sd::Arguments arguments = argumentsOf(tArgs, numTArgs, iArgs, numIArgs, bArgs, numBArgs);
    const sd::StreamScope stream(sd::capi::streamAmong(extraPointers));
    sd::capi::Call call(hash, arguments, inputs.size(), outputs.size());
    for (int i = 0; i < numInputs; ++i) call.addInput(entryOf(inputBuffers, inputShapes, numInputs, i));
    for (int i = 0; i < numOutputs; ++i) call.addOutput(entryOf(outputBuffers, outputShapes, numOutputs, i));
    if (isInplace && numOutputs == 0) call.reuseInputs();
    call.execute();
  });
}

OpaqueShapeList* calculateOutputShapes(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer* inputShapes,
                                       int numInputShapes, double* tArgs, int numTArgs, Nd4jLong* iArgs, int numIArgs) {
  return calculateOutputShapes2(extraPointers, hash, nullptr, inputShapes, numInputShapes, tArgs, numTArgs, iArgs,
                                numIArgs, nullptr, 0, nullptr, 0);
}

OpaqueShapeList* calculateOutputShapes2(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer* inputBuffers,
                                        Nd4jPointer* inputShapes, int numInputShapes, double* tArgs, int numTArgs,
                                        Nd4jLong* iArgs, int numIArgs, bool* bArgs, int numBArgs, int* dArgs,
                                        int numDArgs) {
  return guarded([&] {
    const auto shapes = listOf(inputShapes, numInputShapes, kMaxArrays, "input shapes");
    const std::vector<sd::DataType> types = sd::capi::typesOf(dArgs, numDArgs);
    sd::Arguments arguments = argumentsOf(tArgs, numTArgs, iArgs, numIArgs, bArgs, numBArgs);
    arguments.d = types;
    const sd::StreamScope stream(sd::capi::streamAmong(extraPointers));
    sd::capi::Call call(hash, arguments, shapes.size(), 0);
    for (int i = 0; i < numInputShapes; ++i) {
      call.addInput([&](auto make) {
        const sd::ShapeInfo shape(asShapeInfo(shapes[i]));
        const Pointers data = inputBuffers == nullptr ? Pointers() : Pointers::inTable(inputBuffers, numInputShapes, i);
        make(data.host == nullptr && !data.isOnDevice() ? sd::NDArray::withoutData(shape) : data.array(shape));
      });
    }
    return new OpaqueShapeList{call.outputShapes()};
  });
}

Nd4jLong getShapeListSize(OpaqueShapeList* list) {
  return guarded([&] { return required(list, "the shape list").shapes.size(); });
}

const Nd4jLong* getShape(OpaqueShapeList* list, Nd4jLong i) {
  return guarded([&] {
    const sd::ShapeList& shapes = required(list, "the shape list").shapes;
    if (i < 0 || i >= shapes.size()) sd::refuse("there is no shape ", i, " in a list of ", shapes.size());
    return shapes.at(static_cast<int>(i));
  });
}

void deleteShapeList(Nd4jPointer shapeList) { delete static_cast<OpaqueShapeList*>(shapeList); }
