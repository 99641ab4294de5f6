#pragma once

#include <array>
#include <memory>

namespace sd {

/// Room for a number of values, which takes no heap if they are few. The caller sets each before it reads it.
template <class T, size_t Inline>
class InlineArray {
 public:
  explicit InlineArray(size_t size) : heap_(size > Inline ? std::make_unique<Heap>(size) : nullptr) {}

  T* data() { return heap_ == nullptr ? inline_.data() : heap_.get(); }
  const T* data() const { return heap_ == nullptr ? inline_.data() : heap_.get(); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }

 private:
  using Heap = T[];  // NOLINT(modernize-avoid-c-arrays)

  std::unique_ptr<Heap> heap_;
  std::array<T, Inline> inline_;
};

}  // namespace sd
