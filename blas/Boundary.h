// The edge of the C API: exceptions become the thread's error, and C's pointers and counts are checked.
#pragma once

#include <vector>

#include "libnd4j/Refuse.h"
#include "sd/Context.h"

namespace sd::capi {

inline constexpr int kMaxArrays = 1024;
inline constexpr int kMaxArguments = 65536;

/// In a catch block: records the exception as the thread's error and returns its status.
Nd4jStatus recordCurrentException() noexcept;

template <class Work>
Nd4jStatus statusOf(Work work) noexcept {
  try {
    work();
    return ND4J_STATUS_OK;
  } catch (...) {
    return recordCurrentException();
  }
}

/// What `work` returns, or zero or null if it throws.
template <class Work>
auto guarded(Work work) noexcept {
  try {
    return work();
  } catch (...) {
    recordCurrentException();
    return decltype(work())();
  }
}

/// What `work` returns, or -1 if it throws.
template <class Work>
int numberOf(Work work) noexcept {
  int number = -1;
  statusOf([&] { number = work(); });
  return number;
}

template <class T>
T& required(T* pointer, const char* what) {
  if (pointer == nullptr) refuse(what, " is a null pointer");
  return *pointer;
}

template <class T>
ListView<T> listOf(const T* items, int count, int limit, const char* what) {
  if (count < 0 || count > limit) refuse("the number of ", what, " must be from 0 to ", limit, ", not ", count);
  if (count > 0 && items == nullptr) refuse("the table of ", what, " is a null pointer");
  return std::span(items, static_cast<size_t>(count));
}

inline Arguments argumentsOf(const double* t, int tCount, const Long* i, int iCount, const bool* b, int bCount) {
  return {.t = listOf(t, tCount, kMaxArguments, "T arguments"),
          .i = listOf(i, iCount, kMaxArguments, "I arguments"),
          .b = listOf(b, bCount, kMaxArguments, "B arguments")};
}

inline std::vector<DataType> typesOf(const int* numbers, int count) {
  std::vector<DataType> types;
  for (const int number : listOf(numbers, count, kMaxArguments, "D arguments")) types.push_back(DataType{number});
  return types;
}

}  // namespace sd::capi
