#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "libnd4j/InlineVector.h"

namespace sd {

/// A list whose items never move, and of which the first few take no heap.
template <class T, size_t Inline>
class StableList {
 public:
  template <class... Parts>
  T& emplace(Parts&&... parts) {
    if (first_.size() < Inline) return first_.emplace(std::forward<Parts>(parts)...);
    if (rest_ == nullptr) rest_ = std::make_unique<std::deque<T>>();
    return rest_->emplace_back(std::forward<Parts>(parts)...);
  }

  int size() const { return static_cast<int>(first_.size() + (rest_ == nullptr ? 0 : rest_->size())); }
  T& operator[](size_t index) const { return index < Inline ? first_[index] : (*rest_)[index - Inline]; }

 private:
  InlineVector<T, Inline> first_{Inline};
  std::unique_ptr<std::deque<T>> rest_;
};

}  // namespace sd
