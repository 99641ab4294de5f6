// What is behind the handles of SdGraph.h and SdFit.h, and the checks on their way in.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "SdGraph.h"
#include "blas/Boundary.h"
#include "sd/Fit.h"

struct SdArray {
  sd::NDArray array;
};

struct SdGraph {
  sd::graph::Graph graph;
};

struct SdVariable {
  sd::graph::Variable variable;
};

struct SdPreparedGraph {
  sd::graph::Request request;
  sd::graph::PreparedGraph prepared;
};

struct SdFit {
  sd::fitting::Fit fit;
};

struct OpaqueResultWrapper {
  std::vector<uint8_t> bytes;
};

namespace sd::capi {

inline Device deviceNumbered(int number) { return number == SD_HOST ? Device::host() : Device::cuda(number); }
inline int deviceNumber(Device device) { return device.isHost() ? SD_HOST : device.index(); }

inline const NDArray& arrayOf(const SdArray* handle) { return required(handle, "an array").array; }

template <class Make>
SdArray* handleOn(Make make) {
  return guarded([&] { return new SdArray{make()}; });
}

inline const graph::Variable& variableOf(const SdVariable* handle) { return required(handle, "a variable").variable; }

inline std::vector<graph::Variable> variablesOf(const SdVariable* const* handles, int count,
                                                int limit = graph::kMaxVariables) {
  std::vector<graph::Variable> variables;
  for (const SdVariable* handle : listOf(handles, count, limit, "variables")) variables.push_back(variableOf(handle));
  return variables;
}

inline const char* textOf(const char* text, const char* what) { return &required(text, what); }

inline std::vector<std::string> namesOf(const char* const* names, int count, const char* what) {
  std::vector<std::string> all;
  for (const char* name : listOf(names, count, graph::kMaxVariables, what)) all.emplace_back(textOf(name, "a name"));
  return all;
}

inline graph::NamedArrays namedArraysOf(const char* const* names, const SdArray* const* handles, int count) {
  const auto arrays = listOf(handles, count, graph::kMaxVariables, "feeds");
  graph::NamedArrays named;
  for (const std::string& name : namesOf(names, count, "feed names")) {
    if (!named.emplace(name, arrayOf(arrays[named.size()])).second) refuse("'", name, "' is fed twice");
  }
  return named;
}

inline decltype(fitting::FitOptions::weights) weightsOf(const SdArray* array, const SdVariable* variable) {
  if (array != nullptr && variable != nullptr) refuse("the weights are an array or a variable, and not both");
  if (array != nullptr) return arrayOf(array);
  if (variable != nullptr) return variableOf(variable);
  return {};
}

inline Arguments argumentsOf(const SdArguments* given) {
  if (given == nullptr) return {};
  Arguments arguments = argumentsOf(given->t, given->tCount, given->i, given->iCount, given->b, given->bCount);
  arguments.d = typesOf(given->d, given->dCount);
  return arguments;
}

/// Gives the caller a handle for each of the first `capacity` values, or, if memory runs out, for none.
template <class Handle, class Value>
int handOver(const std::vector<Value>& values, Handle** handles, int capacity) {
  std::vector<std::unique_ptr<Handle>> made;
  for (size_t i = 0; i < values.size() && std::cmp_less(i, capacity); ++i) made.emplace_back(new Handle{values[i]});
  for (size_t i = 0; i < made.size(); ++i) handles[i] = made[i].release();
  return static_cast<int>(values.size());
}

}  // namespace sd::capi
