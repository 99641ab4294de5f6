// ND4J's calls of ops, from the drop-in and from the back end. A table of arrays has the address of the elements and
// that of the shapeInfo for each input, and then for each output.
#pragma once

#include "blas/Call.h"
#include "blas/Handles.h"
#include "blas/RandomGenerators.h"
#include "graph/runtime/PreparedComposites.h"
#include "libnd4j/InlineVector.h"
#include "ops/Registry.h"
#include "ops/nd4j/DropIn.h"
#include "ops/nd4j/LegacyCalls.h"

namespace sd::jvm {

using ops::nd4j::ArrayCall;
using ops::nd4j::DropInOp;

/// Writes nothing unless each result fits its output, and says whether they do.
inline bool copyResults(ListView<NDArray> results, ListView<NDArray*> outputs) {
  if (results.size() != outputs.size()) return false;
  std::vector<NDArray> targets;
  for (size_t i = 0; i < results.size(); ++i)
    targets.push_back(ops::nd4j::withUnitAxesOf(*outputs[i], results[i].extents()));
  for (size_t i = 0; i < results.size(); ++i) targets[i].assign(results[i]);
  return true;
}

/// Says whether `run` has run the call.
template <class Run>
bool withArrayCall(const Nd4jPointer* table, int inputCount, int outputCount, const SdArguments* lists, Run run) {
  return capi::guarded([&] {
    InlineVector<NDArray, 6> arrays(inputCount + outputCount);
    InlineVector<NDArray*, 6> pointers(inputCount + outputCount);
    for (int i = 0; i < inputCount + outputCount; ++i) {
      pointers.emplace(&arrays.emplace(table[2 * i], static_cast<const Long*>(table[2 * i + 1])));
    }
    const std::span<NDArray*> all = pointers.items();
    const std::span<const NDArray* const> inputs = all.first(inputCount);
    return run(all.first(inputCount), ArrayCall{inputs, all.subspan(inputCount), capi::argumentsOf(lists)});
  });
}

inline auto entryOf(const Nd4jPointer* table, int index) {
  return [=](auto make) { make(table[2 * index], static_cast<const Long*>(table[2 * index + 1])); };
}

}  // namespace sd::jvm

// What the drop-in takes

/// The name of the drop-in's custom op with that index, or null if there are no more.
inline const char* dropInName(int index) {
  const auto ops = sd::capi::guarded(sd::ops::nd4j::dropInOps);
  return std::cmp_less(index, ops.size()) ? ops[index].name.c_str() : nullptr;
}

inline bool dropInTakesNumber(int family, int number) {
  return sd::ops::nd4j::dropInTakes({sd::ops::nd4j::Family{family}, number});
}

inline bool hasNumber(int family, int number) {
  return sd::ops::nd4j::meaningInCalls({sd::ops::nd4j::Family{family}, number}).op != nullptr;
}

// Each of these three returns false, having written nothing, if the call is declined or refused.

inline bool runDropInCall(int index, const Nd4jPointer* arrays, int inputCount, int outputCount,
                          const SdArguments* lists) {
  using namespace sd::jvm;
  return withArrayCall(
      arrays, inputCount, outputCount, lists, [&](std::span<sd::NDArray*> inputs, const ArrayCall& call) {
        const DropInOp& op = sd::ops::nd4j::dropInOps()[index];
        if (!op.takes(call)) return false;
        if (op.prepared != nullptr)
          return copyResults(sd::graph::evaluatePrepared(*op.prepared, call.inputs, call.arguments), call.outputs);
        // In place, output i is input i. A count of -1 means any number.
        const size_t inPlace = std::min<size_t>(op.registered->getOpDescriptor()->getNumberOfOutputs(), inputs.size());
        const sd::ListView<sd::NDArray*> outputs =
            call.outputs.empty() ? sd::ListView<sd::NDArray*>(inputs.first(inPlace)) : call.outputs;
        if (call.arguments.d.empty()) {
          op.registered->executeWith(call.inputs, outputs, call.arguments);
        } else {
          op.registered->executeWith(call.inputs, outputs, {call.arguments.t, call.arguments.i, call.arguments.b});
        }
        return true;
      });
}

/// Declines nothing. A call with no outputs works in place.
inline bool runCustomCall(Nd4jLong hash, const Nd4jPointer* arrays, int inputCount, int outputCount,
                          const SdArguments* lists, OpaqueRandomGenerator* generator) {
  return sd::capi::guarded([&] {
    const sd::Arguments arguments = sd::capi::argumentsOf(lists);
    sd::capi::Call call(hash, arguments, inputCount, outputCount);
    for (int i = 0; i < inputCount; ++i) call.addInput(sd::jvm::entryOf(arrays, i));
    for (int i = 0; i < outputCount; ++i) call.addOutput(sd::jvm::entryOf(arrays, inputCount + i));
    if (outputCount == 0) call.reuseInputs();
    generator == nullptr ? call.executeDroppingMissing() : call.executeDrawingFrom(generator->stream);
    return true;
  });
}

inline bool runLegacyCall(int family, int number, bool asDropIn, const Nd4jPointer* arrays, int inputCount,
                          const SdArguments* lists, OpaqueRandomGenerator* generator) {
  using namespace sd::ops::nd4j;
  return sd::jvm::withArrayCall(arrays, inputCount, 1, lists, [&](std::span<sd::NDArray*> /*inputs*/, ArrayCall call) {
    if (asDropIn && !dropInTakes({Family{family}, number}, call)) return false;
    if (generator != nullptr) call.stream = &generator->stream;
    executeNumbered({Family{family}, number}, call);
    return true;
  });
}

/// The number of words, and then the outputs' shapeInfos one after another; or null after a refusal. They last until
/// the thread's next call.
inline const Nd4jLong* outputShapesOf(Nd4jLong hash, const Nd4jPointer* arrays, int inputCount,
                                      const SdArguments* lists) {
  static thread_local std::vector<Nd4jLong> words;
  return sd::capi::guarded([&] {
    const sd::Arguments arguments = sd::capi::argumentsOf(lists);
    sd::capi::Call call(hash, arguments, inputCount, 0);
    for (int i = 0; i < inputCount; ++i) call.addInput(sd::jvm::entryOf(arrays, i));
    const sd::ShapeList shapes = call.outputShapes();
    words.assign(1, 0);
    for (int i = 0; i < shapes.size(); ++i)
      words.insert(words.end(), shapes.at(i), shapes.at(i) + 2 * shapes.at(i)[0] + 4);
    words[0] = std::ssize(words) - 1;
    return words.data();
  });
}

inline bool drawsRandomNumbers(Nd4jLong hash) {
  return sd::capi::guarded([&] { return definitionOf(sd::capi::findOp(hash)).hasEffects(); });
}
