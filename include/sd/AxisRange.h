#pragma once

#include <optional>

#include "sd/ListView.h"

namespace sd {

/// A part of one axis, for `get`, as Python's begin:end:step or a single index. Negative places count from the end, and
/// a range is cut to fit.
struct AxisRange {
  /// One place. The axis goes.
  AxisRange(Long index) : begin(index), isSingle(true) {}

  static AxisRange all() { return {std::nullopt, std::nullopt}; }
  /// From `first` up to `limit`, which is left out.
  static AxisRange range(Long first, Long limit) { return {first, limit}; }
  static AxisRange from(Long first) { return {first, std::nullopt}; }

  /// Every so many places. A negative step walks backwards.
  AxisRange step(Long places) const {
    AxisRange stepped = *this;
    if (!isSingle) stepped.stride = places;
    return stepped;
  }

  std::optional<Long> begin;
  std::optional<Long> end;
  Long stride = 1;
  bool isSingle = false;

 private:
  AxisRange(std::optional<Long> first, std::optional<Long> limit) : begin(first), end(limit) {}
};

}  // namespace sd
