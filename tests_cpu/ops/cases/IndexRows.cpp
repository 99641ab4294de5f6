// Gathers, scatters, segments and masks.
#include <numeric>

#include "support/Draws.h"
#include "support/Geometry.h"

namespace sd::test {
namespace {

NDArray indicesBelow(Long extent, const Extents& shape, Random& random) {
  const DataType type = random.pick({DataType::INT32, DataType::INT64, DataType::UINT16});
  return filled(type, shape,
                [&] { return static_cast<Value>(random.between(type == DataType::UINT16 ? 0 : -extent, extent - 1)); });
}

/// What gather takes from x along an axis.
NDArray takenFrom(const NDArray& x, Long axis, const NDArray& indices) {
  const Values all = valuesOf(indices);
  Extents shape = extentsOf(x);
  shape.insert(shape.erase(shape.begin() + axis), indices.extents().begin(), indices.extents().end());
  return gathered(x, shape, [&](Extents index) {
    Long place = 0;
    for (int i = 0; i < indices.rankOf(); ++i) place = place * indices.sizeAt(i) + index[axis + i];
    const Long extent = x.extents()[axis];
    index.insert(index.erase(index.begin() + axis, index.begin() + axis + indices.rankOf()),
                 (static_cast<Long>(all[place]) + extent) % extent);
    return index;
  });
}

ShapedCall drawGather(const NDArray& x, Random& random) {
  const Long axis = random.between(0, x.rankOf() - 1);
  const NDArray indices = indicesBelow(x.extents()[axis], random.pick<Extents>({{}, {0}, {5}, {2, 3}}), random);
  return {{x, indices}, {.i = {eitherWay(axis, x.rankOf(), random)}}, {takenFrom(x, axis, indices)}};
}

ShapedCall withAxisAsEither(ShapedCall call, Random& random) {
  const Extents axis = std::exchange(call.args.i, {});
  return withLists(call, {axis}, random);
}

ShapedCall drawGatherElements(const NDArray& x, Random& random) {
  const Long axis = random.between(0, x.rankOf() - 1);
  Extents shape = extentsOf(x);
  for (Long& extent : shape) extent = random.chance(0.3) ? random.between(1, extent) : extent;
  shape[axis] = random.between(1, 7);
  const Long extent = x.extents()[axis];
  const NDArray indices = indicesBelow(extent, shape, random);
  const Values all = valuesOf(indices);
  size_t next = 0;
  const NDArray expected = gathered(x, shape, [&](Extents index) {
    index[axis] = (static_cast<Long>(all[next++]) + extent) % extent;
    return index;
  });
  return {{x, indices}, {.i = {eitherWay(axis, x.rankOf(), random)}}, {expected}};
}

ShapedCall drawGatherNd(const NDArray& x, Random& random, bool hasBatches = false) {
  const Extents shape = extentsOf(x);
  const Long batchAxes = hasBatches ? random.between(0, x.rankOf() - 1) : 0;
  const Long depth = random.between(1, x.rankOf() - batchAxes);
  Extents picks(shape.begin(), shape.begin() + batchAxes);
  for (Long count = random.between(0, 2); count > 0; --count) picks.push_back(random.between(1, 3));
  const NDArray indices = tabulated(DataType::INT64, joined({picks, {depth}}), [&](const Extents& at) {
    return random.between(-shape[batchAxes + at.back()], shape[batchAxes + at.back()] - 1);
  });
  const Elements rows(indices);
  const NDArray z =
      gathered(x, joined({picks, {shape.begin() + batchAxes + depth, shape.end()}}), [&](const Extents& at) {
        const Extents pick(at.begin(), at.begin() + std::ssize(picks));
        Extents source(at.begin(), at.begin() + batchAxes);
        for (Long i = 0; i < depth; ++i)
          source.push_back((static_cast<Long>(rows(joined({pick, {i}}))) + shape[batchAxes + i]) %
                           shape[batchAxes + i]);
        return joined({source, {at.begin() + std::ssize(picks), at.end()}});
      });
  return {{x, indices}, {.i = {batchAxes}}, {z}};
}

NDArray numbered(const Extents& shape) {
  Values numbers(lengthOf(shape));
  std::iota(numbers.begin(), numbers.end(), 0);
  return arrayOf(DataType::INT64, shape, numbers);
}

enum Combining : Long { kAssigns, kAdds, kMultiplies, kLowers, kRaises };

Value combinedWith(Value element, Value update, Long how, DataType type) {
  if (how == kAdds) return type == DataType::BOOL ? std::max(element, update) : element + update;
  if (how == kMultiplies) return isFloat(type) ? element * update : castTo(type, element * update, true);
  const bool replaces = how == kAssigns || std::isnan(update) || (how == kLowers ? update < element : update > element);
  return replaces ? update : element;
}

NDArray valuesFor(Long how, DataType type, const Extents& shape, Random& random) {
  return how == kAdds || how == kMultiplies ? smallWholes(type, shape, random) : anyValues(type, shape, random);
}

/// The scatter to the places from which a gather of numbered elements takes them.
ShapedCall scatterLike(const ShapedCall& gather, Long how, DataType type, Random& random) {
  const Extents shape = extentsOf(gather.inputs[0]);
  const NDArray x = valuesFor(how, type, shape, random);
  const NDArray updates = valuesFor(how, type, random.chance(0.15) ? Extents() : extentsOf(gather.expected[0]), random);
  Values results = valuesOf(x);
  const Values terms = valuesOf(updates);
  for (size_t i = 0; const Value place : valuesOf(gather.expected[0])) {
    Value& result = results[static_cast<size_t>(place)];
    result = combinedWith(result, terms[i++ % terms.size()], how, type);
  }
  return {{x, gather.inputs[1], updates}, {.i = {how, gather.args.i[0]}}, {arrayOf(type, shape, results)}, 0, 0, false};
}

ShapedCall drawScatterAdd(DataType type, Random& random) {
  ShapedCall call = scatterLike(drawGather(numbered(randomShape(random)), random), kAdds, type, random);
  call.args.i.erase(call.args.i.begin());
  return call;
}

ShapedCall drawScatterNd(DataType type, Random& random) {
  ShapedCall call = scatterLike(drawGatherNd(numbered(smallShape(random)), random), random.between(0, 4), type, random);
  call.args.i.pop_back();
  return call;
}

/// An empty minimum or maximum is infinite, so a float's draw has no empty segments.
ShapedCall drawSegments(DataType type, Random& random, bool averages) {
  const Long how = averages ? kAdds : random.between(kAdds, kRaises);
  Extents shape{random.between(1, 3), random.between(1, 3), random.between(1, 20)};
  shape.resize(random.between(1, 3));
  const NDArray x = valuesFor(how, type, shape, random);
  const Extents leading(shape.begin(), shape.begin() + std::min<Long>(random.between(1, 2), std::ssize(shape)));
  const bool fillsAll = isFloat(type) && how >= kLowers;
  const Long count = random.between(1, fillsAll ? lengthOf(leading) : 4);
  Long next = 0;
  const NDArray ids =
      filled(DataType::INT32, leading, [&] { return fillsAll ? next++ % count : random.between(0, count - 1); });
  const Long inner = x.lengthOf() / ids.lengthOf();
  const Value start = how == kLowers       ? (isFloat(type) ? kInf : highestOf(type))
                      : how == kRaises     ? (isFloat(type) ? -kInf : lowestOf(type))
                      : how == kMultiplies ? 1
                                           : 0;
  const DataType result = averages ? floatTypeFor(type) : type;
  Values results(count * inner, start);
  const Values terms = valuesOf(x);
  const Values owners = valuesOf(ids);
  for (Long i = 0; i < x.lengthOf(); ++i) {
    Value& own = results[static_cast<Long>(owners[i / inner]) * inner + i % inner];
    own = combinedWith(own, terms[i], how, result);
  }
  for (Long i = 0; averages && i < std::ssize(results); ++i)
    results[i] /= std::max<Long>(std::ranges::count(owners, i / inner), 1);
  shape.erase(shape.begin(), shape.begin() + std::ssize(leading));
  shape.insert(shape.begin(), count);
  return withLists({{x, ids}, {.i = {how}}, {arrayOf(result, shape, results)}, averages ? 1.0 : 0.0, 0, false},
                   {{count}}, random);
}

ShapedCall drawNonZero(DataType type, Random& random) {
  const Extents shape = random.chance(0.5) ? smallShape(random, 0) : randomShape(random);
  const double share = random.pick({0.0, 0.02, 0.5, 1.0});
  const Values specials = specialValues(type);
  const NDArray x = filled(type, shape, [&] { return random.chance(share) ? random.pick(specials) : 0; });
  const Values values = valuesOf(x);
  const Long count = x.lengthOf() - std::ranges::count(values, 0);
  Values indices;
  for (Long axis = 0, inner = x.lengthOf(); axis < x.rankOf(); ++axis) {
    inner /= shape[axis];
    for (Long place = 0; place < x.lengthOf(); ++place) {
      const Long index = place / inner % shape[axis];
      if (values[place] != 0) indices.push_back(static_cast<Value>(index));
    }
  }
  return {{x}, {}, {arrayOf(DataType::INT64, {x.rankOf(), count}, indices)}};
}

ShapedCall drawPick(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random), random);
  Extents shape = extentsOf(x);
  const Extents leading(shape.begin(), shape.begin() + random.between(0, x.rankOf()));
  const NDArray mask = filled(DataType::BOOL, leading, [&] { return random.chance(0.6) ? 1 : 0; });
  const Values flags = valuesOf(mask);
  Values picked;
  for (size_t i = 0; const Value value : valuesOf(x)) {
    if (flags[i++ * flags.size() / x.lengthOf()] != 0) picked.push_back(value);
  }
  shape.erase(shape.begin(), shape.begin() + std::ssize(leading));
  shape.insert(shape.begin(), std::ranges::count(flags, 1));
  return {.inputs = {x, mask}, .args = {}, .expected = {arrayOf(type, shape, picked)}, .constantInput = 1};
}

}  // namespace

std::vector<ShapedOpRow> indexRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"gather", SD_DRAW(withAxisAsEither(drawGather(anyValues(type, randomShape(random), random), random), random)),
       InGraphs},
      {"gather_elements", SD_DRAW(drawGatherElements(anyValues(type, randomShape(random), random), random)), InGraphs},
      {"gather_nd", SD_DRAW(drawGatherNd(anyValues(type, smallShape(random), random), random, true)), Linear, true},
      {"scatter_add", drawScatterAdd, InGraphs},
      {"scatter_slices",
       SD_DRAW(scatterLike(drawGather(numbered(randomShape(random)), random), random.between(0, 4), type, random)),
       InGraphs},
      {"scatter_elements",
       SD_DRAW(
           scatterLike(drawGatherElements(numbered(randomShape(random)), random), random.between(0, 4), type, random)),
       InGraphs},
      {"scatter_tuples", drawScatterNd, InGraphs},
      {"segment_reduce", SD_DRAW(drawSegments(type, random, false)), Curved, true},
      {"segment_average", SD_DRAW(drawSegments(type, random, true)), Linear, true},
      {"nonzero", drawNonZero},
      {"pick", drawPick, InGraphs},
  };
}

}  // namespace sd::test
