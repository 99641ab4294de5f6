#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>

#include "libnd4j/InlineArray.h"

namespace sd {

/// A list that grows up to the capacity that it was made with, and takes no heap if that is small.
template <class T, size_t Inline>
class InlineVector {
 public:
  explicit InlineVector(size_t capacity) : room_(capacity), capacity_(capacity) {}
  InlineVector(const InlineVector&) = delete;
  InlineVector& operator=(const InlineVector&) = delete;
  ~InlineVector() { std::destroy_n(first_, size_); }

  /// Throws std::length_error if the list is full, which is a fault of the caller's code.
  template <class... Parts>
  T& emplace(Parts&&... parts) {
    if (size_ == capacity_) overflow();
    T& item = *std::construct_at(first_ + size_, std::forward<Parts>(parts)...);
    ++size_;
    return item;
  }

  size_t size() const { return size_; }
  T& operator[](size_t index) const { return first_[index]; }
  std::span<T> items() const { return {first_, size_}; }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void overflow() { throw std::length_error("an InlineVector is full"); }

  InlineArray<std::aligned_union_t<0, T>, Inline> room_;
  T* first_ = reinterpret_cast<T*>(room_.data());
  size_t capacity_;
  size_t size_ = 0;
};

}  // namespace sd
