#pragma once

#include <array>
#include <vector>

#include "sd/ShapeInfo.h"

namespace sd {

/// The shapes that go into and come out of a shape function. It owns them, the first few without the heap.
class SD_EXPORT ShapeList {
 public:
  /// Takes ShapeInfo values or libnd4j's shapeInfo pointers.
  template <class... Shapes>
  static ShapeList of(const Shapes&... shapes) {
    ShapeList list;
    (list.push_back(shapes), ...);
    return list;
  }

  ShapeList() noexcept {}  // NOLINT(modernize-use-equals-default): "= default" would zero the inline storage

  void push_back(const ShapeInfo& shape) {
    if (size_ < kInline) {
      first_[size_].shape = shape;
    } else {
      rest_.push_back(shape);
    }
    ++size_;
  }
  void push_back(const Long* shapeInfo) { push_back(ShapeInfo(shapeInfo)); }

  int size() const { return size_; }
  const ShapeInfo& shape(int index) const;
  const Long* at(int index) const { return shape(index).data(); }

 private:
  static constexpr int kInline = 4;

  struct Slot {
    ShapeInfo shape;
  };

  int size_ = 0;
  std::array<Slot, kInline> first_;
  std::vector<ShapeInfo> rest_;
};

}  // namespace sd
