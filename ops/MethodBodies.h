// The bodies of sd/Methods.h, for whoever instantiates it. Dispatch<Self> has `apply(op, inputs, arguments)`, which
// gives the first output, `applyForAll(op, inputs, arguments)`, which gives all, and `combine(op, x, y)`, which takes
// numbers too.
#pragma once

#include <vector>

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "ops/BuiltIns.h"
#include "ops/Registry.h"

namespace sd {
namespace detail {

template <class Self, class... Others>
Self applyTo(const Self& x, ops::BuiltIn op, const Arguments& arguments = {}, const Others&... others) {
  return Dispatch<Self>::apply(ops::builtIn(op), {&x, &others...}, arguments);
}

/// Asks for a 64-bit result from integers and bools, as NumPy gives one. The ops by themselves keep their types.
inline Arguments widening(DataType type, Arguments arguments) {
  if (!isFloat(type)) arguments.d = {type == DataType::BOOL ? DataType::INT64 : addingType(type)};
  return arguments;
}

inline Arguments joined(ListView<ListView<Long>> lists) {
  std::vector<Long> all;
  for (const ListView<Long> list : lists) all.insert(all.end(), list.begin(), list.end());
  return {.i = all};
}

inline Arguments rangeArguments(ListView<Long> begin, ListView<Long> end, ListView<Long> steps) {
  if (begin.size() != end.size() || begin.size() != steps.size())
    refuse("begin ", begin, ", end ", end, " and steps ", steps, " differ in length");
  return joined({{0, 0, 0, 0, 0}, begin, end, steps});
}

/// With no dilation, and the given padding.
inline Arguments windowArguments(ListView<Long> first, ListView<Long> second, ListView<Long> third, Long own = 0) {
  if (first.size() != 2 || second.size() != 2 || third.size() != 2)
    refuse("the lists ", first, ", ", second, " and ", third, " must each have a number for the height and the width");
  return joined({first, second, third, {1, 1, 0, own}});
}

template <class Self>
std::vector<const Self*> inputsOf(const Self& x, ListView<Self> others) {
  std::vector<const Self*> inputs{&x};
  for (const Self& other : others) inputs.push_back(&other);
  return inputs;
}

}  // namespace detail

#define SD_SELF static_cast<const Self&>(*this)
#define SD_BODY(...) SD_BODY_OF(Self, __VA_ARGS__)
#define SD_BODY_FOR_ALL(SIGNATURE, OP, ...) \
  SD_BODY_OF(std::vector<Self>, SIGNATURE, Dispatch<Self>::applyForAll(ops::builtIn(OP), __VA_ARGS__))
#define SD_BODY_OF(RESULT, SIGNATURE, ...)       \
  template <class Self, class Other>             \
  RESULT Methods<Self, Other>::SIGNATURE const { \
    using namespace detail;                      \
    return __VA_ARGS__;                          \
  }

SD_BODY(apply(std::string_view op), applyWith(op, {}))
SD_BODY(apply(std::string_view op, const Other& y), Dispatch<Self>::combine(ops::opNamed(op), SD_SELF, y))
SD_BODY(applyWith(std::string_view op, const Arguments& arguments),
        Dispatch<Self>::apply(ops::opNamed(op), {&SD_SELF}, arguments))

#define SD_BODY_None(NAME, OP) SD_BODY(NAME(), applyTo(SD_SELF, OP))
#define SD_BODY_Operand(NAME, OP) SD_BODY(NAME(const Other& y), Dispatch<Self>::combine(ops::builtIn(OP), SD_SELF, y))
#define SD_BODY_Attribute(NAME, OP) SD_BODY(NAME(double attribute), applyTo(SD_SELF, OP, {.t = {attribute}}))
#define SD_BODY_Bounds(NAME, OP) SD_BODY(NAME(double low, double high), applyTo(SD_SELF, OP, {.t = {low, high}}))
#define SD_BODY_Type(NAME, OP) SD_BODY(NAME(DataType type), applyTo(SD_SELF, OP, {.i = {static_cast<Long>(type)}}))
#define SD_BODY_Axis(NAME, OP) SD_BODY(NAME(Long axis), applyTo(SD_SELF, OP, {.i = {axis}}))
#define SD_BODY_Axes(NAME, OP) \
  SD_BODY(NAME(ListView<int> axes), applyTo(SD_SELF, OP, {.i = std::vector<Long>(axes.begin(), axes.end())}))
#define SD_BODY_Reducing(NAME, OP) \
  SD_BODY(NAME(ListView<Long> axes, bool keepDims), applyTo(SD_SELF, OP, {.i = axes, .b = {keepDims}}))
#define SD_BODY_Widening(NAME, OP)                  \
  SD_BODY(NAME(ListView<Long> axes, bool keepDims), \
          applyTo(SD_SELF, OP, widening(SD_SELF.dataType(), {.i = axes, .b = {keepDims}})))
#define SD_BODY_Factor(NAME, OP) \
  SD_BODY(NAME(const Self& y), applyTo(SD_SELF, OP, widening(promote(SD_SELF.dataType(), y.dataType()), {}), y))
#define SD_BODY_Extents(NAME, OP) SD_BODY(NAME(ListView<Long> extents), applyTo(SD_SELF, OP, {.i = extents}))
#define SD_BODY_NewExtents(NAME, OP) \
  SD_BODY(NAME(ListView<Long> extents), applyTo(SD_SELF, OP, joined({{-Long{'c'}}, extents})))
#define SD_BODY_Ranges(NAME, OP)                                                \
  SD_BODY(NAME(ListView<Long> begin, ListView<Long> end, ListView<Long> steps), \
          applyTo(SD_SELF, OP, rangeArguments(begin, end, steps)))
#define SD_BODY_Others(NAME, OP)                  \
  SD_BODY(NAME(Long axis, ListView<Self> others), \
          Dispatch<Self>::apply(ops::builtIn(OP), inputsOf(SD_SELF, others), {.i = {axis}}))
#define SD_BODY_AxisList(NAME, OP) SD_BODY(NAME(ListView<Long> axes), applyTo(SD_SELF, OP, {.i = axes}))
#define SD_BODY_Spread(NAME, OP)                                    \
  SD_BODY(NAME(ListView<Long> axes, bool keepDims, bool corrected), \
          applyTo(SD_SELF, OP, {.i = axes, .b = {keepDims, corrected}}))
#define SD_BODY_Running(NAME, OP)                        \
  SD_BODY(NAME(Long axis, bool exclusive, bool fromEnd), \
          applyTo(SD_SELF, OP, widening(SD_SELF.dataType(), {.i = {exclusive, fromEnd, axis}})))
#define SD_BODY_Gain(NAME, OP) \
  SD_BODY(NAME(const Self& gain, double epsilon), applyTo(SD_SELF, OP, {.t = {epsilon}, .i = {-1}, .b = {false}}, gain))
#define SD_BODY_GainAndBias(NAME, OP)                               \
  SD_BODY(NAME(const Self& gain, const Self& bias, double epsilon), \
          applyTo(SD_SELF, OP, {.t = {epsilon}, .i = {-1}, .b = {false}}, gain, bias))
#define SD_BODY_Indexed(NAME, OP) \
  SD_BODY(NAME(const Self& indices, Long axis), applyTo(SD_SELF, OP, {.i = {axis}}, indices))
#define SD_BODY_Updates(NAME, OP)                                    \
  SD_BODY(NAME(const Self& indices, const Self& updates, Long axis), \
          applyTo(SD_SELF, OP, {.i = {axis}}, indices, updates))
#define SD_BODY_Depth(NAME, OP) SD_BODY(NAME(Long depth), applyTo(SD_SELF, OP, {.i = {-1, depth}}))
#define SD_BODY_Diagonal(NAME, OP) SD_BODY(NAME(Long diagonal), applyTo(SD_SELF, OP, {.i = {diagonal}}))
#define SD_BODY_Threshold(NAME, OP) \
  SD_BODY(NAME(const Self& y, double threshold), applyTo(SD_SELF, OP, {.t = {threshold}}, y))
#define SD_BODY_Scaled(NAME, OP) SD_BODY(NAME(double alpha, const Self& y), applyTo(SD_SELF, OP, {.t = {alpha}}, y))
#define SD_BODY_Window(NAME, OP)                                                       \
  SD_BODY(NAME(ListView<Long> kernel, ListView<Long> strides, ListView<Long> padding), \
          applyTo(SD_SELF, OP, windowArguments(kernel, strides, padding)))
#define SD_BODY_NormWindow(NAME, OP)                                                           \
  SD_BODY(NAME(Long p, ListView<Long> kernel, ListView<Long> strides, ListView<Long> padding), \
          applyTo(SD_SELF, OP, windowArguments(kernel, strides, padding, p)))
#define SD_BODY_Image(NAME, OP)                                                      \
  SD_BODY(NAME(ListView<Long> size, ListView<Long> strides, ListView<Long> padding), \
          applyTo(SD_SELF, OP, windowArguments(strides, padding, size)))
#define SD_BODY_Choice(NAME, OP)                                                    \
  SD_BODY(NAME(const Self& mask, const Self& y), applyTo(mask, OP, {}, SD_SELF, y)) \
  SD_BODY(NAME(const Self& mask, double y), NAME(mask, filledWith(y)))
#define SD_BODY_Percent(NAME, OP) \
  SD_BODY(NAME(double percent, ListView<Long> axes), applyTo(SD_SELF, OP, {.t = {percent}, .i = axes}))
#define SD_BODY_Box(NAME, OP) \
  SD_BODY(NAME(ListView<Long> starts, ListView<Long> sizes), applyTo(SD_SELF, OP, joined({starts, sizes})))
#define SD_BODY_Steps(NAME, OP) \
  SD_BODY(NAME(const Self& limit, const Self& step), applyTo(SD_SELF, OP, {}, limit, step))
#define SD_BODY_Slices(NAME, OP) SD_BODY_FOR_ALL(NAME(Long axis), OP, {&SD_SELF}, {.i = {axis}})
#define SD_BODY_Parts(NAME, OP) SD_BODY_FOR_ALL(NAME(Long count, Long axis), OP, {&SD_SELF}, {.i = {count, axis}})
#define SD_BODY_Sizes(NAME, OP) \
  SD_BODY_FOR_ALL(NAME(const Self& sizes, Long axis), OP, {&SD_SELF, &sizes}, {.i = {axis}})
#define SD_BODY_Grid(NAME, OP) SD_BODY_FOR_ALL(NAME(ListView<Self> others), OP, inputsOf(SD_SELF, others), {})
#define SD_BODY_Update(NAME, OP)                                                                                      \
  SD_BODY_FOR_ALL(NAME(ListView<Self> states, ListView<double> rates, Long iteration), OP, inputsOf(SD_SELF, states), \
                  {.t = rates, .i = {iteration}})
#define SD_METHOD(NAME, PARAMETERS, OP, DOC) SD_BODY_##PARAMETERS(NAME, ops::BuiltIn::OP)
#include "sd/OpTable.inc"

}  // namespace sd
