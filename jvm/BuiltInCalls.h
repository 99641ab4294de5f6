// The native side of org.sdops.BuiltInCall: a built-in op by its place in the op table, with its parameters by index.
#pragma once

#include <bit>

#include "blas/Handles.h"
#include "graph/model/Internals.h"
#include "libnd4j/InlineVector.h"
#include "ops/BuiltIns.h"
#include "ops/Eager.h"
#include "ops/ElementJobs.h"

namespace sd::jvm {

template <class T>
T fromWord(Long word) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <class T>
void assignField(T* field, ListView<Long> words) {
  if constexpr (std::is_scalar_v<T>) {
    *field = fromWord<T>(words[0]);
  } else if constexpr (std::is_same_v<T, schema::Integers>) {
    *field = words;
  } else if constexpr (std::is_same_v<T, schema::Reals>) {
    std::vector<double> values(words.size());
    std::ranges::transform(words, values.begin(), fromWord<double>);
    *field = values;
  }
}

/// For each parameter that is not the default, `words` has its index, a count and that many values. A count of -1 asks
/// for the widened type of the first and last inputs.
template <class Operand>
ops::Parameters parametersFrom(const ops::OpDefinition& op, ListView<const Operand*> inputs, ListView<Long> words) {
  if (words.empty()) return {};
  ops::Parameters parameters(op.schema());
  while (!words.empty()) {
    const ops::FieldPointer field = parameters.field(op.schema(), words[0]);
    const Long count = std::max<Long>(words[1], 0);
    if (words[1] < 0) {
      *std::get<DataType*>(field) = ops::widenedType(inputs.front()->dataType(), inputs.back()->dataType());
    } else {
      std::visit([&](auto* pointer) { assignField(pointer, words.subspan(2, count)); }, field);
    }
    words = words.subspan(2 + count);
  }
  return parameters;
}

}  // namespace sd::jvm

// These two give the first `capacity` outputs, and return how many the op has, or -1 if it is refused.

inline int evaluateBuiltIn(int id, const SdArray* const* inputs, int inputCount, const sd::Long* words, int wordCount,
                           SdArray** outputs, int capacity) {
  return sd::capi::numberOf([&] {
    const sd::ops::OpDefinition& op = sd::ops::builtIn(sd::ops::BuiltIn{id});
    sd::InlineVector<const sd::NDArray*, 4> arrays(inputCount);
    for (const SdArray* input : sd::capi::listOf(inputs, inputCount, sd::capi::kMaxArrays, "inputs"))
      arrays.emplace(&sd::capi::arrayOf(input));
    sd::ops::Results results;
    sd::ops::evaluate(
        {op, arrays.items(), sd::jvm::parametersFrom<sd::NDArray>(op, arrays.items(), std::span(words, wordCount))},
        true, results);
    if (capacity == 1 && results.size() > 0) {
      outputs[0] = new SdArray{std::move(*results[0])};
      return results.size();
    }
    std::vector<sd::NDArray> all;
    for (int i = 0; i < results.size(); ++i) all.push_back(std::move(*results[i]));
    return sd::capi::handOver(all, outputs, capacity);
  });
}

inline int addBuiltInNode(int id, const SdVariable* const* inputs, int inputCount, const sd::Long* words, int wordCount,
                          SdVariable** outputs, int capacity) {
  using sd::graph::Variable;
  return sd::capi::numberOf([&] {
    const sd::ops::OpDefinition& op = sd::ops::builtIn(sd::ops::BuiltIn{id});
    std::vector<const Variable*> variables;
    for (const SdVariable* input : sd::capi::listOf(inputs, inputCount, sd::capi::kMaxArrays, "inputs"))
      variables.push_back(&sd::capi::variableOf(input));
    const sd::ops::Parameters parameters =
        sd::jvm::parametersFrom<Variable>(op, variables, std::span(words, wordCount));
    return sd::capi::handOver(sd::graph::Internals::addNode(op, variables, parameters), outputs, capacity);
  });
}

/// As sdArrayNumberFor.
inline SdArray* numberForBuiltIn(int id, void* value, int type, int besideType) {
  return sd::capi::handleOn([&] {
    const sd::NDArray number(value, sd::ShapeInfo(sd::DataType{type}, {}));
    return number.cast(
        sd::typeOfNumber(number, sd::DataType{besideType}, sd::ops::builtIn(sd::ops::BuiltIn{id}).isArithmetic()));
  });
}
