// The bodies of sd/Methods.h, for whoever instantiates it. Dispatch<Self> has `apply(op, inputs, parameters)`, which
// gives the first output, `applyForAll(op, inputs, parameters)`, which gives all, and `combine(op, x, y, parameters)`,
// which takes numbers too.
#pragma once

#include "libnd4j/InlineVector.h"
#include "ops/BuiltIns.h"
#include "ops/Registry.h"
#include "ops/nd4j/Dialect.h"
#include "sd/Methods.h"

namespace sd {

// What each item of a method's row does: it counts its inputs, and then adds them or sets its parameter.
// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations and statements
#define SD_COUNT(UNUSED, KIND, NAME, ...) SD_COUNT_##KIND(NAME)
#define SD_COUNT_Array(NAME) +1
#define SD_COUNT_Arrays(NAME) +NAME.size()
#define SD_COUNT_Required(NAME)
#define SD_COUNT_Optional(NAME)
#define SD_COUNT_One(NAME)
#define SD_COUNT_OptionalOne(NAME)
#define SD_COUNT_Ints(NAME)
#define SD_COUNT_Text(NAME)
#define SD_COUNT_Fixed(NAME)
#define SD_COUNT_Widened(NAME)

#define SD_TAKE(UNUSED, KIND, ...) SD_TAKE_##KIND(__VA_ARGS__)
#define SD_TAKE_Array(NAME) inputs.emplace(&NAME);
#define SD_TAKE_Arrays(NAME) \
  for (const Self& one : NAME) inputs.emplace(&one);
#define SD_TAKE_Required(NAME) parameters.NAME = NAME;
#define SD_TAKE_Optional SD_TAKE_Required
#define SD_TAKE_One(NAME, LIST) parameters.LIST = {NAME};
#define SD_TAKE_OptionalOne SD_TAKE_One
#define SD_TAKE_Ints(NAME) parameters.NAME = std::vector<Long>(NAME.begin(), NAME.end());
#define SD_TAKE_Text(NAME) parameters.NAME = ops::codesOf(NAME);
#define SD_TAKE_Fixed(NAME, ...) parameters.NAME = {__VA_ARGS__};
#define SD_TAKE_Widened(NAME) \
  parameters.NAME = ops::widenedType(inputs[0]->dataType(), inputs.items().back()->dataType());

#define SD_SELF static_cast<const Self&>(*this)
#define SD_BODY(RESULT, APPLY, NAME, OP, ...)                                                         \
  template <class Self, class Other>                                                                  \
  RESULT Methods<Self, Other>::NAME(SD_DETAIL_PARAMETERS(OP, __VA_ARGS__)) const {                    \
    InlineVector<const Self*, 4> inputs(1 SD_DETAIL_EACH(SD_COUNT, , __VA_ARGS__));                   \
    inputs.emplace(&SD_SELF);                                                                         \
    schema::of::OP parameters;                                                                        \
    SD_DETAIL_EACH(SD_TAKE, , __VA_ARGS__)                                                            \
    return detail::Dispatch<Self>::APPLY(ops::builtIn(ops::BuiltIn::OP), inputs.items(), parameters); \
  }

#define SD_DETAIL_DEFAULT(VALUE)
#define SD_METHOD(NAME, OP, DOC, ...) SD_BODY(Self, apply, NAME, OP, __VA_ARGS__)
#define SD_LIST_METHOD(NAME, OP, DOC, ...) SD_BODY(std::vector<Self>, applyForAll, NAME, OP, __VA_ARGS__)
#define SD_BINARY_METHOD(NAME, OP, DOC)                                                 \
  template <class Self, class Other>                                                    \
  Self Methods<Self, Other>::NAME(const Other& y) const {                               \
    return detail::Dispatch<Self>::combine(ops::builtIn(ops::BuiltIn::OP), SD_SELF, y); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#include "sd/OpTable.inc"

template <class Self, class Other>
Self Methods<Self, Other>::apply(std::string_view op) const {
  return applyWith(op, {});
}

template <class Self, class Other>
Self Methods<Self, Other>::apply(std::string_view op, const Other& y) const {
  const ops::OpDefinition& named = ops::opNamed(op);
  return detail::Dispatch<Self>::combine(named, SD_SELF, y, ops::nd4j::decodeNamed(named, {}, 2));
}

template <class Self, class Other>
Self Methods<Self, Other>::applyWith(std::string_view op, const Arguments& arguments) const {
  const ops::OpDefinition& named = ops::opNamed(op);
  return detail::Dispatch<Self>::apply(named, {&SD_SELF}, ops::nd4j::decodeNamed(named, arguments, 1));
}

template <class Self, class Other>
Self Methods<Self, Other>::where(const Self& mask, const Self& y) const {
  return detail::Dispatch<Self>::apply(ops::builtIn(ops::BuiltIn::select), {&mask, &SD_SELF, &y}, {});
}

template <class Self, class Other>
Self Methods<Self, Other>::where(const Self& mask, double y) const {
  return where(mask, filledWith(y));
}

template <class Self, class Other>
Self Methods<Self, Other>::get(ListView<AxisRange> parts) const {
  requireWithin(std::ssize(parts), 0, kMaxRank, "the number of parts");
  schema::StridedSlice slice;
  std::array<std::vector<Long>, 3> lists;
  for (const AxisRange& part : parts) {
    const Long bit = Long{1} << lists[0].size();
    if (!part.begin.has_value()) slice.beginMask |= bit;
    if (!part.end.has_value()) slice.endMask |= bit;
    if (part.isSingle) slice.shrinkMask |= bit;
    lists[0].push_back(part.begin.value_or(0));
    lists[1].push_back(part.end.value_or(0));
    lists[2].push_back(part.stride);
  }
  std::tie(slice.begin, slice.end, slice.steps) = std::tie(lists[0], lists[1], lists[2]);
  return detail::Dispatch<Self>::apply(ops::builtIn(ops::BuiltIn::strided_slice), {&SD_SELF}, slice);
}

}  // namespace sd
