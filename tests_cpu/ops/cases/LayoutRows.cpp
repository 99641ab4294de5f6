// The rows of ops that move elements, or lay them out.
#include <cmath>
#include <numeric>

#include "support/Draws.h"

namespace sd::test {
namespace {

ShapedCall drawMeshgrid(DataType type, Random& random) {
  ShapedCall call;
  const Extents lengths = randomShape(random);
  const bool cartesian = random.chance(0.6);
  if (!cartesian || random.chance(0.5)) call.args.i = {cartesian ? 1 : 0};
  const auto ordered = [&](Extents extents) {
    if (cartesian && extents.size() > 1) std::swap(extents[0], extents[1]);
    return extents;
  };
  for (size_t i = 0; i < lengths.size(); ++i) {
    call.inputs.push_back(anyValues(type, lengths[i] == 8 ? Extents{2, 4} : Extents{lengths[i]}, random));
    Extents own(lengths.size(), 1);
    own[i] = lengths[i];
    const Values vector = valuesOf(call.inputs.back());
    Values grid;
    for (const size_t index : broadcastIndices(ordered(own), ordered(lengths))) grid.push_back(vector[index]);
    call.expected.push_back(arrayOf(type, ordered(lengths), grid));
  }
  return call;
}

ShapedCall drawReshape(DataType type, Random& random) {
  const Extents before = randomShape(random);
  const NDArray x = anyValues(type, before, random);
  Extents after(random.between(1, 4), 1);
  for (Long rest = x.lengthOf(), factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) after[random.between(0, std::ssize(after) - 1)] *= factor;
  }
  const bool fortran = random.chance(0.3);
  // The axis of a shape that is the nth slowest in this order.
  const auto axisAt = [&](const Extents& shape, size_t n) { return fortran ? shape.size() - 1 - n : n; };
  const NDArray expected = gathered(x, after, [&](const Extents& index) {
    Long flat = 0;
    for (size_t n = 0; n < after.size(); ++n) flat = flat * after[axisAt(after, n)] + index[axisAt(after, n)];
    Extents source = before;
    for (size_t n = source.size(); n-- > 0;) {
      Long& at = source[axisAt(source, n)];
      flat /= std::exchange(at, flat % at);
    }
    return source;
  });
  if (random.chance(0.5)) after[random.between(0, std::ssize(after) - 1)] = -1;
  return withLists({{x}, {.i = fortran ? Extents{-'f'} : Extents(random.between(0, 1), -'c')}, {expected}}, {after},
                   random);
}

ShapedCall drawPermute(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  const bool reverses = random.chance(0.2);
  Extents axes;
  for (Long axis = 0; axis < x.rankOf(); ++axis)
    axes.insert(axes.begin() + (reverses ? 0 : random.between(0, axis)), axis);
  Extents shape;
  for (const Long axis : axes) shape.push_back(x.extents()[axis]);
  const NDArray expected = gathered(x, shape, [&](const Extents& index) {
    Extents source(index.size());
    for (size_t i = 0; i < axes.size(); ++i) source[axes[i]] = index[i];
    return source;
  });
  for (Long& axis : axes) axis -= random.pick({0, x.rankOf()});
  return withLists({{x}, {}, {expected}}, {reverses ? Extents() : axes}, random);
}

ShapedCall drawBroadcast(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  const Extents own = broadcastable({shape.begin() + random.between(0, std::ssize(shape)), shape.end()}, random);
  const NDArray x = anyValues(type, own, random);
  const Values all = valuesOf(x);
  Values results;
  for (const size_t index : broadcastIndices(own, shape)) results.push_back(all[index]);
  return withLists({{x}, {}, {arrayOf(type, shape, results)}}, {shape}, random);
}

ShapedCall drawSlice(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  enum { kFromStart, kEllipsis, kToEnd, kNewAxis, kIndex };
  Extents masks(5);
  std::vector<Extents> lists(3);
  const auto addEntry = [&](int mask, Long begin, Long end, Long step) {
    if (mask >= 0) masks[mask] |= Long{1} << lists[0].size();
    for (int i = 0; const Long value : {begin, end, step}) lists[i++].push_back(value);
  };
  // For each of x's axes: the indices taken, and the result's axis, if any.
  std::vector<std::pair<Extents, int>> taken;
  Extents shape;
  const Long firstWhole = random.between(0, x.rankOf());
  const Long endWhole = random.between(firstWhole, x.rankOf());
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    const Long extent = x.sizeAt(axis);
    const bool whole = axis >= firstWhole && axis < endWhole;
    if (whole && axis == firstWhole && (endWhole < x.rankOf() || random.chance(0.5))) addEntry(kEllipsis, 7, 7, 1);
    if (!whole && random.chance(0.15)) addEntry(kNewAxis, 7, 7, 1), shape.push_back(1);
    if (!whole && random.chance(0.2)) {
      const Long index = random.between(-extent, extent - 1);
      addEntry(kIndex, index, 0, 1);
      taken.emplace_back(Extents{(index + extent) % extent}, -1);
      continue;
    }
    const Long step = whole ? 1 : random.pick({1, 1, 2, 3, -1, -2});
    const int mask = random.pick<int>({-1, kFromStart, kToEnd});
    const Long begin = random.between(-extent - 2, extent + 2);
    const Long end = random.between(-extent - 2, extent + 2);
    if (!whole) addEntry(mask, begin, end, step);
    Extents indices;
    for (Long i = step > 0 ? 0 : extent - 1, passed = 0; i >= 0 && i<extent; i += step> 0 ? 1 : -1) {
      const bool begun = whole || mask == kFromStart || (i - (begin < 0 ? begin + extent : begin)) * step >= 0;
      const bool ended = !whole && mask != kToEnd && (i - (end < 0 ? end + extent : end)) * step >= 0;
      if (begun && !ended && passed++ % step == 0) indices.push_back(i);
    }
    taken.emplace_back(indices, shape.size());
    shape.push_back(std::ssize(indices));
  }
  const NDArray expected = gathered(x, shape, [&](const Extents& index) {
    Extents source;
    for (const auto& [indices, axis] : taken) source.push_back(indices[axis < 0 ? 0 : index[axis]]);
    return source;
  });
  return withLists({{x}, {.i = masks}, {expected}}, lists, random);
}

ShapedCall drawConcat(DataType type, Random& random) {
  Extents shape = randomShape(random);
  const Long axis = random.between(0, std::ssize(shape) - 1);
  const Long outer = lengthOf({shape.begin(), shape.begin() + axis});
  ShapedCall call;
  std::vector<Values> rows(outer);
  Long total = 0;
  for (Long count = random.between(1, 5); count > 0; --count) {
    total += shape[axis] = random.between(0, 4);
    const Values part = valuesOf(call.inputs.emplace_back(anyValues(type, shape, random)));
    for (Long i = 0; i < std::ssize(part); ++i) rows[i / (std::ssize(part) / outer)].push_back(part[i]);
  }
  shape[axis] = total;
  Values results;
  for (const Values& row : rows) results.insert(results.end(), row.begin(), row.end());
  call.expected = {arrayOf(type, shape, results)};
  call = withLists(call, {{axis - random.pick<Long>({0, std::ssize(shape)})}}, random);
  if (call.args.i.empty()) call.args.b = {1};
  return call;
}

ShapedCall drawShapeOf(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  return {{anyValues(type, shape, random)}, {}, {NDArray::create<Long>({std::ssize(shape)}, shape)}};
}

ShapedCall drawUnitAxes(DataType type, Random& random, bool adds) {
  Extents plain = smallShape(random, 0);
  for (Long& extent : plain) ++extent;
  Extents expanded = plain;
  for (Long count = random.between(1, 2); count > 0; --count)
    expanded.insert(expanded.begin() + random.between(0, std::ssize(expanded)), 1);
  Extents axes;
  for (Long axis = 0; axis < std::ssize(expanded); ++axis) {
    if (expanded[axis] == 1) axes.push_back(eitherWay(axis, std::ssize(expanded), random));
  }
  const NDArray x = anyValues(type, adds ? plain : expanded, random);
  return withLists({{x}, {}, {arrayOf(type, adds ? expanded : plain, valuesOf(x))}},
                   {adds || random.chance(0.7) ? axes : Extents()}, random);
}

ShapedCall drawReverse(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  const Extents axes = Slices(x, random).axes;
  const NDArray expected = gathered(x, extentsOf(x), [&](Extents index) {
    for (int axis = 0; axis < x.rankOf(); ++axis) {
      if (axes.empty() ||
          std::count(axes.begin(), axes.end(), axis) + std::count(axes.begin(), axes.end(), axis - x.rankOf()) > 0)
        index[axis] = x.sizeAt(axis) - 1 - index[axis];
    }
    return index;
  });
  return withLists({{x}, {}, {expected}}, {axes}, random);
}

NDArray boxOf(const NDArray& x, const Extents& starts, const Extents& sizes) {
  return gathered(x, sizes, [&](Extents index) {
    for (size_t axis = 0; axis < index.size(); ++axis) index[axis] += starts[axis];
    return index;
  });
}

ShapedCall drawBox(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  Extents starts;
  Extents sizes;
  for (const Long extent : x.extents()) {
    starts.push_back(random.between(0, extent - 1));
    sizes.push_back(random.between(random.chance(0.1) ? 0 : 1, extent - starts.back()));
  }
  const NDArray expected = boxOf(x, starts, sizes);
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    if (starts[axis] + sizes[axis] == x.sizeAt(axis) && random.chance(0.5)) sizes[axis] = -1;
    starts[axis] = eitherWay(starts[axis], x.sizeAt(axis), random);
  }
  return withLists({{x}, {}, {expected}}, {starts, sizes}, random);
}

ShapedCall drawTile(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random, 0), random);
  Extents repeats;
  Extents shape;
  for (const Long extent : x.extents())
    shape.push_back(extent * repeats.emplace_back(random.pick({1, 1, 2, 2, 3, 3, 0})));
  const NDArray expected = gathered(x, shape, [&](Extents index) {
    for (int axis = 0; axis < x.rankOf(); ++axis) index[axis] %= x.sizeAt(axis);
    return index;
  });
  return withLists({{x}, {}, {expected}}, {repeats}, random);
}

/// For split, split_v, unstack and stack.
ShapedCall drawParts(DataType type, Random& random, const std::string& op) {
  Extents shape = smallShape(random);
  const Long axis = random.between(0, std::ssize(shape) - 1);
  const Long given = eitherWay(axis, std::ssize(shape), random);
  const bool drops = op.ends_with("stack");
  Extents sizes(random.between(1, 4), drops ? 1 : random.between(1, 3));
  for (Long& size : sizes) size = op == "split_v" ? random.between(0, 3) : size;
  shape[axis] = std::accumulate(sizes.begin(), sizes.end(), Long{0});
  const NDArray x = anyValues(type, shape, random);
  Arrays parts;
  Extents starts(shape.size());
  for (const Long size : sizes) {
    Extents own = shape;
    own[axis] = size;
    const Values values = valuesOf(boxOf(x, starts, own));
    if (drops) own.erase(own.begin() + axis);
    parts.push_back(arrayOf(type, own, values));
    starts[axis] += size;
  }
  if (op == "stack") return {parts, {.i = {given}}, {x}};
  if (op == "unstack") return {{x}, {.i = {given, std::ssize(sizes)}}, parts};
  if (op == "split") return withLists({{x}, {.i = {std::ssize(sizes)}}, parts}, {{given}}, random);
  if (random.chance(0.5)) sizes[random.between(0, std::ssize(sizes) - 1)] = -1;
  ShapedCall call = withLists({{x, NDArray::create<Long>({std::ssize(sizes)}, sizes)}, {}, parts}, {{given}}, random);
  call.constantInput = 1;
  return call;
}

ShapedCall drawOneHot(DataType type, Random& random) {
  const NDArray indices = smallWholes(type, smallShape(random, 0), random);
  const Long axis = random.between(0, indices.rankOf());
  const Long depth = random.between(0, 4);
  Extents own = extentsOf(indices);
  own.insert(own.begin() + axis, 1);
  Extents shape = own;
  shape[axis] = depth;
  Extents along(shape.size(), 1);
  along[axis] = depth;
  const Values all = valuesOf(indices);
  const std::vector<size_t> classes = broadcastIndices(along, shape);
  Values results;
  for (const size_t place : broadcastIndices(own, shape))
    results.push_back(all[place] == static_cast<Value>(classes[results.size()]) ? 2.5 : -1);
  return withLists({{indices},
                    {.t = {2.5, -1}, .i = {eitherWay(axis, std::ssize(shape), random)}},
                    {arrayOf(DataType::FLOAT32, shape, results)}},
                   {{depth}}, random);
}

ShapedCall drawUpperTriangle(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random, 2), random);
  const Long diagonal = random.between(-6, 6);
  Values results = valuesOf(x);
  for (Long i = 0; i < x.lengthOf(); ++i)
    results[i] = i % x.sizeAt(-1) - i / x.sizeAt(-1) % x.sizeAt(-2) >= diagonal ? results[i] : 0;
  return withLists({{x}, {}, {arrayOf(type, extentsOf(x), results)}}, {{diagonal}}, random);
}

ShapedCall drawLowerTriangle(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random, 2), random);
  const Long diagonal = random.chance(0.1) ? std::numeric_limits<Long>::max() : random.between(-6, 6);
  Values results = valuesOf(x);
  for (Long i = 0; i < x.lengthOf(); ++i)
    results[i] = i % x.sizeAt(-1) - i / x.sizeAt(-1) % x.sizeAt(-2) <= diagonal ? results[i] : 0;
  return {{x}, {.i = {diagonal}}, {arrayOf(type, extentsOf(x), results)}};
}

ShapedCall drawRange(DataType type, Random& random) {
  if (type == DataType::INT64 && random.chance(0.5)) {
    const Long count = random.pick({1024, 1025, 3500});
    Long term = 9;
    return {{}, {.i = {term, term - 3 * count, -3}}, {filled(type, {count}, [&] { return (term -= 3) + 3; })}};
  }
  if (type == DataType::BOOL) return {{}, {.t = {1, 0, -0.25}}, {parse("float32[4] 1 0.75 0.5 0.25")}};
  const Value step = isFloat(type) ? random.pick({0.5L, -0.75L}) : random.pick({1, isSignedInteger(type) ? -3 : 3});
  const Values bounds{static_cast<Value>(random.between(0, 20)), static_cast<Value>(random.between(0, 20)), step};
  ShapedCall call;
  for (const Value bound : bounds) call.inputs.push_back(arrayOf(type, {}, {bound}));
  Values results;
  // NOLINTNEXTLINE(bugprone-float-loop-counter, clang-analyzer-security.FloatLoopCounter): every step is exact.
  for (Value value = bounds[0]; (bounds[1] - value) * step > 0; value += step) results.push_back(value);
  call.expected = {arrayOf(type, {std::ssize(results)}, results)};
  return call;
}

ShapedCall drawFill(DataType type, Random& random) {
  const Extents shape = smallShape(random, 0);
  const NDArray value = anyValues(type, {}, random);
  return {{NDArray::create<Long>({std::ssize(shape)}, shape), value}, {}, {arrayOf(type, shape, valuesOf(value))}};
}

ShapedCall drawWhole(DataType type, Random& random, NDArray (*resultFor)(const NDArray&)) {
  const NDArray x = anyValues(type, smallShape(random, 0), random);
  return {{x}, {}, {resultFor(x)}};
}

}  // namespace

std::vector<ShapedOpRow> layoutRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"reshape", drawReshape, InGraphs},
      {"permute", drawPermute, InGraphs},
      {"transpose", drawPermute, InGraphs},
      {"broadcast_to", drawBroadcast, InGraphs},
      {"expand_dims", SD_DRAW(drawUnitAxes(type, random, true)), InGraphs},
      {"squeeze", SD_DRAW(drawUnitAxes(type, random, false)), InGraphs},
      {"reverse", drawReverse, Linear, true},
      {"slice", drawBox, Linear, true},
      {"strided_slice", drawSlice, Linear},
      {"tile", drawTile, Linear, true},
      {"concat", drawConcat, Linear},
      {"stack", SD_DRAW(drawParts(type, random, "stack")), InGraphs},
      {"unstack", SD_DRAW(drawParts(type, random, "unstack")), InGraphs},
      {"split", SD_DRAW(drawParts(type, random, "split")), InGraphs},
      {"split_v", SD_DRAW(drawParts(type, random, "split_v")), InGraphs},
      {"onehot", drawOneHot},
      {"triu", drawUpperTriangle, Linear, true},
      {"tril", drawLowerTriangle, InGraphs},
      {"range", drawRange},
      {"fill", drawFill, InGraphs},
      {"shape_of", drawShapeOf},
      {"size", SD_DRAW(drawWhole(type, random, [](const NDArray& x) { return NDArray::scalar(x.lengthOf()); }))},
      {"stop_gradient", SD_DRAW(drawWhole(type, random, [](const NDArray& x) { return x; }))},
      {"meshgrid", drawMeshgrid},
  };
}

}  // namespace sd::test
