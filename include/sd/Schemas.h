// The parameters of each built-in op as a struct, from which the methods take their types and defaults. No part of the
// API.
#pragma once

#include <cmath>
#include <memory>
#include <string_view>
#include <vector>

#include "sd/Arguments.h"

// clang-format off
/// MACRO(CONTEXT, the item's parts...) for each of up to ten items in parentheses.
#define SD_DETAIL_EACH(MACRO, CONTEXT, ...) __VA_OPT__(SD_DETAIL_EACH1(MACRO, CONTEXT, __VA_ARGS__))
#define SD_DETAIL_EACH1(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH2(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH2(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH3(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH3(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH4(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH4(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH5(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH5(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH6(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH6(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH7(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH7(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH8(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH8(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_EACH9(M, C, __VA_ARGS__))
#define SD_DETAIL_EACH9(M, C, ITEM, ...) SD_DETAIL_ITEM(M, C, ITEM) __VA_OPT__(SD_DETAIL_ITEM(M, C, __VA_ARGS__))
#define SD_DETAIL_ITEM(MACRO, CONTEXT, ITEM) SD_DETAIL_CALL(MACRO, CONTEXT, SD_DETAIL_PARTS ITEM)
#define SD_DETAIL_CALL(MACRO, ...) MACRO(__VA_ARGS__)
#define SD_DETAIL_PARTS(...) __VA_ARGS__
// clang-format on

namespace sd {

namespace ops {
class Region;
}

namespace schema {

// A parameter is a bool, a Long, a double, a DataType, or one of these lists.
using Integers = ArgumentList<Long>;
using Reals = ArgumentList<double>;
/// The graphs that a node owns.
using Regions = std::vector<std::shared_ptr<const ops::Region>>;

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and names
#define SD_DETAIL_FIELD(UNUSED, TYPE, NAME, ...) TYPE NAME = {__VA_ARGS__};
#define SD_DETAIL_VISIT(UNUSED, TYPE, NAME, ...) visit(#NAME, NAME);
#define SD_DETAIL_SCHEMA(NAME, ...)                         \
  struct NAME {                                             \
    SD_DETAIL_EACH(SD_DETAIL_FIELD, , __VA_ARGS__)          \
    template <class Visit>                                  \
    void forEachField([[maybe_unused]] Visit visit) const { \
      SD_DETAIL_EACH(SD_DETAIL_VISIT, , __VA_ARGS__)        \
    }                                                       \
  };

SD_DETAIL_SCHEMA(None)
#define SD_SCHEMA SD_DETAIL_SCHEMA
#include "sd/OpTable.inc"

/// Each op's schema, under the op's name.
namespace of {
#define SD_OP(NAME, KIND, SCHEMA, ...) using NAME = ::sd::schema::SCHEMA;
#include "sd/OpTable.inc"
}  // namespace of
// NOLINTEND(bugprone-macro-parentheses)

/// The type in which a method takes a parameter.
template <class T>
struct Passed {
  using Type = T;
};
template <class T>
struct Passed<ArgumentList<T>> {
  using Type = ListView<T>;
};

}  // namespace schema
}  // namespace sd
