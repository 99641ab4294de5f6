#pragma once

#include <algorithm>
#include <compare>
#include <vector>

#include "libnd4j/Shapes.h"

namespace sd {

/// A ShapeInfo in a fifth of the room, for the graphs and tapes that hold very many. Up to rank 4 it takes no heap.
class PackedShape {
 public:
  PackedShape() = default;
  explicit PackedShape(const ShapeInfo& shape)
      : type_(shape.dataType()), rank_(static_cast<uint8_t>(shape.rank())), shapeless_(sd::isShapeless(shape)) {
    const std::span words(shape.data() + 1, 2 * size_t{rank_});
    if (words.size() > few_.size()) many_.assign(words.begin(), words.end());
    for (size_t i = 0; many_.empty() && i < words.size(); ++i) few_[i] = words[i];
  }

  ShapeInfo unpacked() const {
    return shapeless_ ? ShapeInfo::shapeless(type_) : ShapeInfo(type_, extents(), strides());
  }

  DataType dataType() const { return type_; }
  bool isShapeless() const { return shapeless_; }
  ListView<Long> extents() const { return {words(), rank_}; }
  ListView<Long> strides() const { return {words() + rank_, rank_}; }

  bool describes(const ShapeInfo& shape) const {
    return extents() == shape.extents() && strides() == shape.strides() && shapeless_ == sd::isShapeless(shape);
  }

  friend auto operator<=>(const PackedShape& a, const PackedShape& b) = default;

 private:
  const Long* words() const { return many_.empty() ? few_.data() : many_.data(); }

  /// The extents, and then the strides.
  std::array<Long, 8> few_ = {};
  std::vector<Long> many_;
  DataType type_ = DataType::INHERIT;
  uint8_t rank_ = 0;
  bool shapeless_ = false;
};

}  // namespace sd
