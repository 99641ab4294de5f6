// execCustomOp2 and the context that carries its arrays and arguments.
#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "NativeOps.h"
#include "blas/Call.h"
#include "blas/DataBuffers.h"
#include "blas/DeviceArguments.h"
#include "blas/RandomGenerators.h"

struct OpaqueContext {
  /// A data buffer's address is looked up when the op runs, since the buffer may have grown or closed by then.
  struct Array {
    sd::ShapeInfo shape;
    sd::capi::Pointers data;
    OpaqueDataBuffer buffer;

    sd::NDArray get() const { return buffer.storage == nullptr ? data.array(shape) : buffer.array(shape); }
  };
  using Arrays = std::vector<std::optional<Array>>;
  /// What a setter sets: its kind, and an index for arrays.
  using Setting = std::pair<std::string_view, int>;

  Arrays inputs;
  Arrays outputs;
  sd::Arguments arguments;
  bool inplace = false;
  /// A cudaStream_t.
  std::optional<void*> stream;
  OpaqueRandomGenerator generator;
  /// Setters cannot return a status, so a refused setting also refuses execution until it is set again.
  std::map<Setting, sd::Error> refusals;
};

using sd::capi::guarded;
using sd::capi::kMaxArguments;
using sd::capi::kMaxArrays;
using sd::capi::listOf;
using sd::capi::required;

namespace {

constexpr int kNoIndex = std::numeric_limits<int>::min();

template <class Change>
void set(OpaqueContext* pointer, const OpaqueContext::Setting& setting, Change change) {
  guarded([&] {
    OpaqueContext& context = required(pointer, "the context");
    context.refusals.erase(setting);
    try {
      change(context);
    } catch (const sd::Error& error) {
      const auto& [kind, index] = setting;
      const std::string place = index == kNoIndex ? "" : sd::concatenate(kind, ' ', index, ": ");
      throw context.refusals.emplace(setting, sd::Error(place + error.what(), error.status())).first->second;
    }
  });
}

void setArray(OpaqueContext* pointer, bool output, int index, sd::capi::Pointers data, const OpaqueDataBuffer* buffer,
              const void* shapeInfo) {
  set(pointer, {output ? "output" : "input", index}, [&](OpaqueContext& context) {
    if (index < 0 || index >= kMaxArrays) sd::refuse("the index must be from 0 to ", kMaxArrays - 1);
    OpaqueContext::Arrays& arrays = output ? context.outputs : context.inputs;
    arrays.resize(std::max<size_t>(arrays.size(), index + 1));
    arrays[index] = {sd::ShapeInfo(static_cast<const Nd4jLong*>(shapeInfo)), data,
                     buffer == nullptr ? OpaqueDataBuffer{} : *buffer};
  });
}

void execute(Nd4jLong hash, OpaqueContext& context, Nd4jPointer* extraPointers) {
  const sd::StreamScope stream(context.stream.has_value() ? &*context.stream : sd::capi::streamAmong(extraPointers));
  const sd::Arguments& arguments = context.arguments;
  sd::capi::Call call(hash, arguments, context.inputs.size(), context.outputs.size());
  for (const auto& [setting, refusal] : context.refusals) {
    const bool unwanted = setting.first == "output" && !call.op().wantsOutput(arguments, setting.second);
    if (!unwanted) sd::refuseWith(refusal.status(), call.op().name(), ": ", refusal.what());
  }
  for (const auto& input : context.inputs) {
    call.addInput([&](auto make) {
      if (!input.has_value()) sd::refuse("it is not set in the context");
      make(input->get());
    });
  }
  for (const auto& output : context.outputs) {
    if (output.has_value()) {
      call.addOutput([&](auto make) { make(output->get()); });
    } else {
      call.skipOutput();
    }
  }
  if (context.inplace) call.reuseInputs();
  call.executeDrawingFrom(context.generator.stream);
  for (size_t i = 0; i < context.inputs.size(); ++i) {
    if (call.overwritesInput(i)) context.inputs[i]->buffer.markWritten();
  }
  for (size_t i = 0; i < context.outputs.size(); ++i) {
    const bool written = context.outputs[i].has_value() && call.op().wantsOutput(arguments, static_cast<int>(i));
    if (written) context.outputs[i]->buffer.markWritten();
  }
}

}  // namespace

int execCustomOp2(Nd4jPointer* extraPointers, Nd4jLong hash, Nd4jPointer opContext) {
  const Nd4jStatus status = sd::capi::statusOf(
      [&] { execute(hash, required(static_cast<OpaqueContext*>(opContext), "the context"), extraPointers); });
  // libnd4j's two entry points report the same refusal differently.
  return status == ND4J_STATUS_BAD_INPUT ? ND4J_STATUS_VALIDATION : status;
}

OpaqueContext* createGraphContext(int /*nodeId*/) {
  return guarded([] { return new OpaqueContext; });
}

void deleteGraphContext(OpaqueContext* context) { delete context; }

void setGraphContextInputArray(OpaqueContext* context, int index, void* buffer, void* shapeInfo, void* specialBuffer,
                               void* /*specialShapeInfo*/) {
  setArray(context, false, index, {buffer, specialBuffer}, nullptr, shapeInfo);
}

void setGraphContextOutputArray(OpaqueContext* context, int index, void* buffer, void* shapeInfo, void* specialBuffer,
                                void* /*specialShapeInfo*/) {
  setArray(context, true, index, {buffer, specialBuffer}, nullptr, shapeInfo);
}

void setGraphContextInputBuffer(OpaqueContext* context, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                void* /*specialShapeInfo*/) {
  setArray(context, false, index, {}, buffer, shapeInfo);
}

void setGraphContextOutputBuffer(OpaqueContext* context, int index, OpaqueDataBuffer* buffer, void* shapeInfo,
                                 void* /*specialShapeInfo*/) {
  setArray(context, true, index, {}, buffer, shapeInfo);
}

void setGraphContextTArguments(OpaqueContext* context, double* arguments, int numberOfArguments) {
  set(context, {"T", kNoIndex}, [&](OpaqueContext& self) {
    self.arguments.t = listOf(arguments, numberOfArguments, kMaxArguments, "T arguments");
  });
}

void setGraphContextIArguments(OpaqueContext* context, Nd4jLong* arguments, int numberOfArguments) {
  set(context, {"I", kNoIndex}, [&](OpaqueContext& self) {
    self.arguments.i = listOf(arguments, numberOfArguments, kMaxArguments, "I arguments");
  });
}

void setGraphContextBArguments(OpaqueContext* context, bool* arguments, int numberOfArguments) {
  set(context, {"B", kNoIndex}, [&](OpaqueContext& self) {
    self.arguments.b = listOf(arguments, numberOfArguments, kMaxArguments, "B arguments");
  });
}

void setGraphContextDArguments(OpaqueContext* context, int* arguments, int numberOfArguments) {
  set(context, {"D", kNoIndex},
      [&](OpaqueContext& self) { self.arguments.d = sd::capi::typesOf(arguments, numberOfArguments); });
}

void markGraphContextInplace(OpaqueContext* context, bool reallyInplace) {
  guarded([&] { required(context, "the context").inplace = reallyInplace; });
}

void ctxPurge(OpaqueContext* context) {
  guarded([&] {
    required(context, "the context").inputs.clear();
    context->outputs.clear();
    std::erase_if(context->refusals, [](const auto& refusal) {
      const auto& [kind, index] = refusal.first;
      return kind == "input" || kind == "output";
    });
  });
}

void setGraphContextCudaContext(OpaqueContext* context, void* stream, void* /*reductionPointer*/,
                                void* /*allocationPointer*/) {
  guarded([&] {
    required(context, "the context").stream.reset();
    if (sd::capi::takesDeviceArguments() && stream != nullptr) context->stream = *static_cast<void**>(stream);
  });
}

void ctxShapeFunctionOverride(OpaqueContext* /*context*/, bool /*reallyOverride*/) {}

void ctxAllowHelpers(OpaqueContext* /*context*/, bool /*reallyAllow*/) {}

void ctxSetExecutionMode(OpaqueContext* /*context*/, int /*execMode*/) {}

OpaqueRandomGenerator* getGraphContextRandomGenerator(OpaqueContext* context) {
  return guarded([&] { return &required(context, "the context").generator; });
}
