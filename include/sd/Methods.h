#pragma once

#include <string_view>

#include "sd/Arguments.h"

namespace sd {
namespace detail {
/// How the methods of `Self` run an op.
template <class Self>
struct Dispatch;
}  // namespace detail

/// The ops as methods, which arrays and graph variables share. sd/OpTable.inc lists them. `Other` is a `Self` or a
/// number.
template <class Self, class Other>
class SD_EXPORT Methods {
 public:
  /// The first output of any registered op, with this as its first input: `x.apply("log")`, `x.apply("maximum", 0)`.
  Self apply(std::string_view op) const;
  Self apply(std::string_view op, const Other& y) const;
  Self applyWith(std::string_view op, const Arguments& arguments) const;

// The kinds of parameters. Negative axes count from the end.
#define SD_METHOD_None(NAME) Self NAME() const;
#define SD_METHOD_Operand(NAME) Self NAME(const Other& y) const;
#define SD_METHOD_Attribute(NAME) Self NAME(double attribute) const;
#define SD_METHOD_Bounds(NAME) Self NAME(double low, double high) const;
#define SD_METHOD_Type(NAME) Self NAME(DataType type) const;
#define SD_METHOD_Axis(NAME) Self NAME(Long axis = -1) const;
#define SD_METHOD_Axes(NAME) Self NAME(ListView<int> axes) const;
#define SD_METHOD_Reducing(NAME) Self NAME(ListView<Long> axes = {}, bool keepDims = false) const;
#define SD_METHOD_Counting SD_METHOD_Reducing
#define SD_METHOD_Extents(NAME) Self NAME(ListView<Long> extents) const;
#define SD_METHOD_NewExtents SD_METHOD_Extents
#define SD_METHOD_Ranges(NAME) Self NAME(ListView<Long> begin, ListView<Long> end, ListView<Long> steps) const;
#define SD_METHOD_Others(NAME) Self NAME(Long axis, ListView<Self> others) const;
#define SD_METHOD(NAME, PARAMETERS, ...) SD_METHOD_##PARAMETERS(NAME)
#include "sd/OpTable.inc"
};

}  // namespace sd
