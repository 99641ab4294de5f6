// What is behind the handles of SdGraph.h, and the checks on their way in.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "SdGraph.h"
#include "blas/Boundary.h"
#include "sd/NDArray.h"

struct SdArray {
  sd::NDArray array;
};

struct OpaqueResultWrapper {
  std::vector<uint8_t> bytes;
};

namespace sd::capi {

inline const NDArray& arrayOf(const SdArray* handle) { return required(handle, "an array").array; }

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
