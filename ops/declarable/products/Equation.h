#pragma once

#include <string>

#include "ops/PartialShape.h"

namespace sd::ops {

/// A label for each axis of an array. A label is a letter, or for an axis under "..." a number below kMaxRank.
using Labels = std::string;

/// A sum of products in Einstein's notation. It sums over the labels that the result lacks.
struct Equation {
  std::vector<Labels> operands;
  Labels result;

  /// Reads NumPy's notation. The operands must be ranked.
  static Equation parse(std::string_view text, ListView<PartialShape> operands);
};

/// The extent that each label has in an equation's operands. An extent of 1 gives way to any other.
class LabelExtents {
 public:
  /// Refuses extents that disagree.
  LabelExtents(const Equation& equation, ListView<PartialShape> operands);

  Long operator[](char label) const { return extents_[static_cast<unsigned char>(label)]; }
  AxisValues of(const Labels& labels) const;

 private:
  std::array<Long, 128> extents_;
};

}  // namespace sd::ops
