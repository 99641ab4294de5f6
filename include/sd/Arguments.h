#pragma once

#include <array>
#include <concepts>
#include <utility>

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

/// A ListView of its own copy of the items. A short one takes no heap.
template <class T>
class ArgumentList : public ListView<T> {
 public:
  constexpr ArgumentList() = default;
  constexpr ArgumentList(std::initializer_list<T> items) { copy(items); }

  /// From whatever a ListView takes.
  template <class... Parts>
  requires std::constructible_from < ListView<T>,
  const Parts&... > constexpr ArgumentList(const Parts&... parts) { copy(ListView<T>(parts...)); }

  constexpr ArgumentList(const ArgumentList& other) : ListView<T>() { copy(other); }
  constexpr ArgumentList(ArgumentList&& other) noexcept { *this = std::move(other); }

  constexpr ArgumentList& operator=(const ArgumentList& other) {
    if (this != &other) assign(other);
    return *this;
  }

  constexpr ArgumentList& operator=(ArgumentList&& other) noexcept {
    const size_t size = other.size();
    std::swap(heap_, other.heap_);
    std::swap(inline_, other.inline_);
    other.point(this->size());
    point(size);
    return *this;
  }

  constexpr ~ArgumentList() { delete[] heap_; }

  /// The items must not be its own.
  constexpr void assign(std::span<const T> items) {
    delete[] std::exchange(heap_, nullptr);
    point(0);
    copy(items);
  }

 private:
  constexpr void copy(std::span<const T> items) {
    if (items.empty()) return;
    if (items.size() > inline_.size()) heap_ = new T[items.size()];
    std::copy(items.begin(), items.end(), heap_ == nullptr ? inline_.data() : heap_);
    point(items.size());
  }

  constexpr void point(size_t size) {
    std::span<const T>::operator=({heap_ == nullptr ? inline_.data() : heap_, size});
  }

  T* heap_ = nullptr;
  std::array<T, std::min<size_t>(8, 48 / sizeof(T))> inline_{};
};

/// An op's arguments beside its arrays: floats, integers, booleans and data types.
struct Arguments {
  ArgumentList<double> t = {};
  ArgumentList<Long> i = {};
  ArgumentList<bool> b = {};
  ArgumentList<DataType> d = {};
};

}  // namespace sd
