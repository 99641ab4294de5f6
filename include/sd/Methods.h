#pragma once

#include <string_view>
#include <vector>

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
#define SD_METHOD_Widening SD_METHOD_Reducing
#define SD_METHOD_Factor(NAME) Self NAME(const Self& y) const;
#define SD_METHOD_Extents(NAME) Self NAME(ListView<Long> extents) const;
#define SD_METHOD_NewExtents SD_METHOD_Extents
#define SD_METHOD_Ranges(NAME) Self NAME(ListView<Long> begin, ListView<Long> end, ListView<Long> steps) const;
#define SD_METHOD_Others(NAME) Self NAME(Long axis, ListView<Self> others) const;
#define SD_METHOD_AxisList(NAME) Self NAME(ListView<Long> axes = {}) const;
#define SD_METHOD_Spread(NAME) Self NAME(ListView<Long> axes = {}, bool keepDims = false, bool corrected = false) const;
#define SD_METHOD_Running(NAME) Self NAME(Long axis, bool exclusive = false, bool fromEnd = false) const;
#define SD_METHOD_Gain(NAME) Self NAME(const Self& gain, double epsilon) const;
#define SD_METHOD_GainAndBias(NAME) Self NAME(const Self& gain, const Self& bias, double epsilon) const;
#define SD_METHOD_Indexed(NAME) Self NAME(const Self& indices, Long axis = 0) const;
#define SD_METHOD_Updates(NAME) Self NAME(const Self& indices, const Self& updates, Long axis = 0) const;
#define SD_METHOD_Depth(NAME) Self NAME(Long depth) const;
#define SD_METHOD_Diagonal(NAME) Self NAME(Long diagonal = 0) const;
#define SD_METHOD_Slices(NAME) std::vector<Self> NAME(Long axis = 0) const;
#define SD_METHOD_Parts(NAME) std::vector<Self> NAME(Long count, Long axis = 0) const;
#define SD_METHOD_Threshold(NAME) Self NAME(const Self& y, double threshold = 1) const;
#define SD_METHOD_Scaled(NAME) Self NAME(double alpha, const Self& y) const;
#define SD_METHOD_Window(NAME) Self NAME(ListView<Long> kernel, ListView<Long> strides, ListView<Long> padding) const;
#define SD_METHOD_NormWindow(NAME) \
  Self NAME(Long p, ListView<Long> kernel, ListView<Long> strides, ListView<Long> padding) const;
#define SD_METHOD_Image(NAME) Self NAME(ListView<Long> size, ListView<Long> strides, ListView<Long> padding) const;
#define SD_METHOD_Choice(NAME)                      \
  Self NAME(const Self& mask, const Self& y) const; \
  Self NAME(const Self& mask, double y) const;
#define SD_METHOD_Percent(NAME) Self NAME(double percent, ListView<Long> axes = {}) const;
#define SD_METHOD_Box(NAME) Self NAME(ListView<Long> starts, ListView<Long> sizes) const;
#define SD_METHOD_Steps(NAME) Self NAME(const Self& limit, const Self& step) const;
#define SD_METHOD_Sizes(NAME) std::vector<Self> NAME(const Self& sizes, Long axis = 0) const;
#define SD_METHOD_Grid(NAME) std::vector<Self> NAME(ListView<Self> others) const;
#define SD_METHOD_Update(NAME) \
  std::vector<Self> NAME(ListView<Self> states, ListView<double> rates, Long iteration) const;
#define SD_METHOD(NAME, PARAMETERS, ...) SD_METHOD_##PARAMETERS(NAME)
#include "sd/OpTable.inc"
};

}  // namespace sd
