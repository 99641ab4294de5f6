#pragma once

#include <string_view>
#include <vector>

#include "sd/AxisRange.h"
#include "sd/Export.h"
#include "sd/Schemas.h"

// A method's parameter list, from the items of its row in the op table. Each item gives a comma and a parameter, or
// nothing. Whoever uses the list defines SD_DETAIL_DEFAULT.
// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define SD_DETAIL_PARAMETERS(OP, ...) SD_DETAIL_AFTER_COMMA(SD_DETAIL_EACH(SD_DETAIL_PARAMETER, OP, __VA_ARGS__))
#define SD_DETAIL_AFTER_COMMA(...) SD_DETAIL_ALL_BUT_FIRST(__VA_ARGS__)
#define SD_DETAIL_ALL_BUT_FIRST(FIRST, ...) __VA_ARGS__
#define SD_DETAIL_PARAMETER(OP, KIND, ...) SD_DETAIL_PARAMETER_##KIND(schema::of::OP, __VA_ARGS__)
#define SD_DETAIL_PARAMETER_Array(SCHEMA, NAME) , const Self& NAME
#define SD_DETAIL_PARAMETER_Arrays(SCHEMA, NAME) , ListView<Self> NAME
#define SD_DETAIL_PARAMETER_Required(SCHEMA, NAME) , schema::Passed<decltype(SCHEMA::NAME)>::Type NAME
#define SD_DETAIL_PARAMETER_Optional(SCHEMA, NAME) \
  SD_DETAIL_PARAMETER_Required(SCHEMA, NAME) SD_DETAIL_DEFAULT(SCHEMA().NAME)
#define SD_DETAIL_PARAMETER_One(SCHEMA, NAME, LIST) , Long NAME
#define SD_DETAIL_PARAMETER_OptionalOne(SCHEMA, NAME, LIST) , Long NAME SD_DETAIL_DEFAULT(SCHEMA().LIST[0])
#define SD_DETAIL_PARAMETER_Ints(SCHEMA, NAME) , ListView<int> NAME
#define SD_DETAIL_PARAMETER_Text(SCHEMA, NAME) , std::string_view NAME
#define SD_DETAIL_PARAMETER_Fixed(...)
#define SD_DETAIL_PARAMETER_Widened(...)
// NOLINTEND(bugprone-macro-parentheses)

namespace sd {

namespace detail {
/// How the methods of `Self` run an op.
template <class Self>
struct Dispatch;
}  // namespace detail

/// The ops as methods, which arrays and graph variables share. Each page of docs/ops ends with their signatures.
/// `Other` is a `Self` or a number. Negative axes count from the end.
template <class Self, class Other>
class SD_EXPORT Methods {
 public:
  /// The first output of any registered op, with this as its first input: `x.apply("log")`, `x.apply("maximum", 0)`.
  Self apply(std::string_view op) const;
  Self apply(std::string_view op, const Other& y) const;
  Self applyWith(std::string_view op, const Arguments& arguments) const;

  /// This where the mask is true, and elsewhere y.
  Self where(const Self& mask, const Self& y) const;
  Self where(const Self& mask, double y) const;

  /// A view with a part of each of the first axes: `x.get({AxisRange::range(1, 3), -1})` is NumPy's `x[1:3, -1]`.
  Self get(ListView<AxisRange> parts) const;

#define SD_DETAIL_DEFAULT(VALUE) = VALUE  // NOLINT(bugprone-macro-parentheses)
#define SD_BINARY_METHOD(NAME, OP, DOC) Self NAME(const Other& y) const;
#define SD_METHOD(NAME, OP, DOC, ...) Self NAME(SD_DETAIL_PARAMETERS(OP, __VA_ARGS__)) const;
#define SD_LIST_METHOD(NAME, OP, DOC, ...) std::vector<Self> NAME(SD_DETAIL_PARAMETERS(OP, __VA_ARGS__)) const;
#include "sd/OpTable.inc"
#undef SD_DETAIL_DEFAULT
};

}  // namespace sd
