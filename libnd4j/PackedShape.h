#pragma once

#include <compare>
#include <vector>

#include "libnd4j/Shapes.h"

namespace sd {

/// A ShapeInfo in a tenth of the room, for the graphs and tapes that hold very many.
class PackedShape {
 public:
  PackedShape() = default;
  explicit PackedShape(const ShapeInfo& shape)
      : words_(shape.data() + 1, shape.data() + 1 + 2 * shape.rank()),
        type_(shape.dataType()),
        shapeless_(isShapeless(shape)) {}

  ShapeInfo unpacked() const {
    return shapeless_ ? ShapeInfo::shapeless(type_) : ShapeInfo(type_, extents(), strides());
  }

  DataType dataType() const { return type_; }
  ListView<Long> extents() const { return std::span(words_).first(words_.size() / 2); }
  ListView<Long> strides() const { return std::span(words_).last(words_.size() / 2); }

  bool describes(const ShapeInfo& shape) const {
    return extents() == shape.extents() && strides() == shape.strides() && shapeless_ == isShapeless(shape);
  }

  friend auto operator<=>(const PackedShape& a, const PackedShape& b) = default;

 private:
  std::vector<Long> words_;
  DataType type_ = DataType::INHERIT;
  bool shapeless_ = false;
};

}  // namespace sd
