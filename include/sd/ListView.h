#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>

#include "sd/Error.h"

namespace sd {

/// libnd4j's 64-bit integer: extents, strides, lengths and hashes.
using Long = long long;

/// A borrowed list for parameters: takes a braced list, a vector, an array or a span.
template <class T>
class ListView : public std::span<const T> {
 public:
  using std::span<const T>::span;  // NOLINT(modernize-use-equals-default): a false report
  constexpr ListView() = default;
  constexpr ListView(std::span<const T> items) : std::span<const T>(items) {}
  constexpr ListView(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}

  const T& at(size_t index) const {
    if (index >= this->size())
      throw Error("there is no item " + std::to_string(index) + " in a list of " + std::to_string(this->size()));
    return (*this)[index];
  }

  friend bool operator==(ListView a, ListView b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::equal_to<>());
  }
};

}  // namespace sd
