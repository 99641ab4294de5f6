#pragma once

#include <algorithm>
#include <array>
#include <iosfwd>

#include "sd/DataType.h"
#include "sd/ListView.h"

using Nd4jLong = sd::Long;

namespace sd {

inline constexpr int kMaxRank = 32;

/// An array's type, extents and strides, held as libnd4j's shapeInfo words. Every instance is valid: constructors
/// refuse a bad rank, extent or type, and a length or reach of more than 2^61 bytes.
class SD_EXPORT ShapeInfo {
 public:
  /// Dense, in 'c' or 'f' order.
  ShapeInfo(DataType type, ListView<Long> extents, char order = 'c');

  /// Any strides, in elements.
  ShapeInfo(DataType type, ListView<Long> extents, ListView<Long> strides);

  /// Reads a caller's shapeInfo. Its ews and order fields are derived again from the strides.
  explicit ShapeInfo(const Long* words);

  /// libnd4j's empty array with no shape: rank 0, length 0.
  static ShapeInfo shapeless(DataType type);

  // Copies take only the words in use, which keeps small calls cheap.
  ShapeInfo(const ShapeInfo& other) noexcept { copy(other); }
  ShapeInfo& operator=(const ShapeInfo& other) noexcept {
    if (this != &other) copy(other);
    return *this;
  }
  ~ShapeInfo() = default;

  DataType dataType() const { return type_; }
  int rank() const { return static_cast<int>(words_[0]); }
  Long length() const { return length_; }
  ListView<Long> extents() const { return {words_.data() + 1, static_cast<size_t>(rank())}; }
  ListView<Long> strides() const { return {words_.data() + 1 + rank(), static_cast<size_t>(rank())}; }
  char order() const { return static_cast<char>(words_[2 * rank() + 3]); }

  /// Whether the elements lie side by side in 'c' or 'f' order.
  bool isDense(char order = 'c') const;

  /// Whether they do so in either.
  bool isContiguous() const { return words_[2 * rank() + 2] == 1; }

  /// The `2 * rank + 4` words of libnd4j's encoding.
  const Long* data() const { return words_.data(); }

  /// The same extents and order, dense, in the given type.
  ShapeInfo denseAs(DataType type) const;
  ShapeInfo dense() const { return denseAs(type_); }

 private:
  friend class ShapeList;
  /// A placeholder that costs next to nothing.
  ShapeInfo() : type_(DataType::BOOL), length_(0) { std::fill_n(words_.begin(), 4, 0); }

  void copy(const ShapeInfo& other) noexcept {
    type_ = other.type_;
    length_ = other.length_;
    const auto copyPair = [&](Long first) {
      words_[first] = other.words_[first];
      words_[first + 1] = other.words_[first + 1];
    };
    for (Long first = 2 * other.words_[0] + 2; first > 2; first -= 2) copyPair(first);
    copyPair(2);
    copyPair(0);
  }

  void setExtents(DataType type, ListView<Long> extents);
  void setStrides(ListView<Long> strides, char preferredOrder);
  void setTrailer(Long elementStride, char order);

  DataType type_;
  Long length_;
  std::array<Long, 2 * kMaxRank + 4> words_;
};

/// Prints type and extents: "float32[2,3]".
SD_EXPORT std::ostream& operator<<(std::ostream& out, const ShapeInfo& shape);

}  // namespace sd
