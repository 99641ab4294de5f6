// Sorting, searching, quantiles and distinct elements.
#include <numeric>

#include "support/Draws.h"

namespace sd::test {
namespace {

bool sortsBefore(Value a, Value b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

NDArray withTies(DataType type, const Extents& shape, Random& random) {
  return random.chance(0.4) ? smallWholes(type, shape, random) : anyValues(type, shape, random);
}

Extents stableOrderOf(const Values& values, bool descending = false) {
  Extents order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const Value sign = descending ? -1 : 1;
  std::ranges::stable_sort(order, [&](Long i, Long j) { return sortsBefore(sign * values[i], sign * values[j]); });
  return order;
}

NDArray listOf(const Extents& integers) { return NDArray::create<Long>({std::ssize(integers)}, integers); }

ShapedCall drawSort(DataType type, Random& random, bool givesIndices) {
  const Extents shape = randomShape(random);
  const NDArray x = withTies(type, shape, random);
  const Long axis =
      random.chance(0.5) ? std::ranges::max_element(shape) - shape.begin() : random.between(0, x.rankOf() - 1);
  const Long length = shape[axis];
  const Long inner = lengthOf(Extents(shape.begin() + axis + 1, shape.end()));
  const bool descending = random.chance(0.5);
  Values all = valuesOf(x);
  for (Long row = 0; row < x.lengthOf() / length; ++row) {
    const auto at = [&](Long i) -> Value& { return all[(row / inner * length + i) * inner + row % inner]; };
    Values own(length);
    for (Long i = 0; i < length; ++i) own[i] = at(i);
    for (Long i = 0; const Long from : stableOrderOf(own, descending)) at(i++) = givesIndices ? from : own[from];
  }
  return {{x},
          {.i = {eitherWay(axis, x.rankOf(), random)}, .b = {static_cast<char>(descending)}},
          {arrayOf(givesIndices ? DataType::INT64 : type, shape, all)}};
}

ShapedCall drawSearchSorted(DataType type, Random& random) {
  const Long length = random.pick({0, 1, 2, 7, 64, 1000});
  const Extents shape = smallShape(random);
  Extents sortedShape = random.chance(0.5) ? Extents{0} : shape;
  sortedShape.back() = length;
  Values sorted = valuesOf(withTies(type, sortedShape, random));
  for (auto row = sorted.begin(); row != sorted.end(); row += length) std::sort(row, row + length, sortsBefore);
  const NDArray values = withTies(type, shape, random);
  const bool right = random.chance(0.5);
  Values places = valuesOf(values);
  for (Long i = 0; i < std::ssize(places); ++i) {
    const auto row = sorted.begin() + (sortedShape.size() == 1 ? 0 : i / shape.back() * length);
    const Value value = places[i];
    places[i] = std::count_if(row, row + length,
                              [&](Value own) { return right ? !sortsBefore(value, own) : sortsBefore(own, value); });
  }
  return {{arrayOf(type, sortedShape, sorted), values},
          {.b = {static_cast<char>(right)}},
          {arrayOf(DataType::INT64, shape, places)}};
}

ShapedCall drawQuantile(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  const NDArray x =
      filled(type, shape, [&] { return isFloat(type) && random.chance(0.001) ? kNaN : random.between(0, 100); });
  const Slices slices(x, random);
  const std::string method = random.pick({"linear", "linear", "midpoint", "lower", "higher", "nearest"});
  const double q = random.pick({0.0, 0.25, 0.5, 0.5, 0.875, 1.0});
  Values results;
  for (Values slice : slices.values) {
    std::ranges::sort(slice, sortsBefore);
    const Value place = q * static_cast<Value>(slice.size() - 1);
    const auto at = [&](Value whole) { return slice[static_cast<size_t>(whole)]; };
    const Value low = at(std::floor(place));
    const Value high = at(std::ceil(place));
    const Value between = low + (high - low) * (method == "linear" ? place - std::floor(place) : 0.5);
    const Value result = method == "lower"     ? low
                         : method == "higher"  ? high
                         : method == "nearest" ? at(std::rint(place))
                                               : between;
    results.push_back(std::isnan(slice.back()) ? kNaN : result);
  }
  Extents integers{std::ssize(method)};
  integers.insert(integers.end(), method.begin(), method.end());
  integers.insert(integers.end(), slices.axes.begin(), slices.axes.end());
  const DataType result = method == "linear" || method == "midpoint" ? floatTypeFor(type) : type;
  return {{x},
          {.t = {q}, .i = integers, .b = {static_cast<char>(slices.keepDims)}},
          {arrayOf(result, slices.shape, results)}};
}

/// The outputs of unique_all, for slices that are compared element by element.
ShapedCall drawUniqueAll(DataType type, Random& random, bool mayVary = true) {
  const NDArray x = withTies(type, smallShape(random), random);
  const bool hasAxis = mayVary && random.chance(0.5);
  const bool sorted = !mayVary || random.chance(0.5);
  const Long axis = random.between(0, x.rankOf() - 1);
  const Long count = hasAxis ? x.extents()[axis] : x.lengthOf();
  const Long inner = hasAxis ? lengthOf(Extents(x.extents().begin() + axis + 1, x.extents().end())) : 1;
  std::vector<Values> slices(count);
  for (Long i = 0; const Value value : valuesOf(x)) slices[i++ / inner % count].push_back(value);
  const auto isBelow = [&](Long i, Long j) {
    return std::ranges::lexicographical_compare(slices[i], slices[j], sortsBefore);
  };
  const auto placeIn = [&](const Extents& places, Long i) {
    return std::ranges::find_if(places, [&](Long j) { return !isBelow(i, j) && !isBelow(j, i); }) - places.begin();
  };
  Extents firsts;
  for (Long i = 0; i < count; ++i) {
    if (placeIn(firsts, i) == std::ssize(firsts)) firsts.push_back(i);
  }
  if (sorted) std::ranges::sort(firsts, isBelow);
  Extents numbers(count);
  Extents counts(firsts.size());
  for (Long i = 0; i < count; ++i) ++counts[numbers[i] = placeIn(firsts, i)];

  const NDArray source = hasAxis ? x : arrayOf(type, {count}, valuesOf(x));
  Extents shape = extentsOf(source);
  shape[hasAxis ? axis : 0] = std::ssize(firsts);
  const NDArray values = gathered(source, shape, [&](Extents index) {
    index[hasAxis ? axis : 0] = firsts[index[hasAxis ? axis : 0]];
    return index;
  });
  return {{x},
          {.i = hasAxis ? Extents{eitherWay(axis, x.rankOf(), random)} : Extents(), .b = {static_cast<char>(sorted)}},
          {values, listOf(firsts), NDArray::create<Long>(hasAxis ? Extents{count} : extentsOf(x), numbers),
           listOf(counts)}};
}

ShapedCall drawUnique(DataType type, Random& random, bool counts) {
  const ShapedCall all = drawUniqueAll(type, random, false);
  return {all.inputs, {}, counts ? Arrays{all.expected[0], all.expected[3]} : Arrays{all.expected[0]}};
}

ShapedCall drawHistogram(DataType type, Random& random) {
  const NDArray x = withTies(type, randomShape(random), random);
  const Long bins = random.pick({1, 2, 4, 8});
  const auto low = static_cast<double>(random.between(-2, 1));
  Values edges;
  for (Long i = 0; i <= bins; ++i) edges.push_back(low + static_cast<Value>(i) * 2 / bins);
  Extents counts(bins);
  for (const Value value : valuesOf(x)) {
    for (Long i = 0; i < bins; ++i)
      counts[i] += value >= edges[i] && (value < edges[i + 1] || (i == bins - 1 && value == edges[bins])) ? 1 : 0;
  }
  const NDArray expected =
      arrayOf(isFloat(type) && type != DataType::DOUBLE ? kFloat : DataType::DOUBLE, {bins + 1}, edges);
  if (random.chance(0.3)) return {{x, expected}, {}, {listOf(counts), expected}};
  return {{x}, {.t = {low, low + 2}, .i = {bins}, .b = {true}}, {listOf(counts), expected}};
}

/// The type is that of the weights.
ShapedCall drawBinCounts(DataType type, Random& random) {
  const Extents shape{random.between(0, 40)};
  const NDArray bins =
      filled(random.pick({DataType::UINT8, DataType::INT64}), shape, [&] { return random.between(0, 9); });
  const bool isWeighted = random.chance(0.5);
  const NDArray weights = isWeighted ? smallWholes(type, shape, random) : arrayOf(DataType::INT64, shape, {1});
  const Long least = random.between(0, 12);
  Values totals(least);
  const Values terms = valuesOf(weights);
  for (size_t i = 0; const Value bin : valuesOf(bins)) {
    totals.resize(std::max(totals.size(), static_cast<size_t>(bin) + 1));
    totals[static_cast<size_t>(bin)] += terms[i++];
  }
  return {isWeighted ? Arrays{bins, weights} : Arrays{bins},
          {.i = {least}},
          {arrayOf(isWeighted ? DataType::DOUBLE : DataType::INT64, {std::ssize(totals)}, totals)}};
}

}  // namespace

std::vector<ShapedOpRow> orderRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"sort", SD_DRAW(drawSort(type, random, false)), InGraphs},
      {"argsort", SD_DRAW(drawSort(type, random, true))},
      {"searchsorted", drawSearchSorted},
      {"quantile", drawQuantile, Curved},
      {"unique_values", SD_DRAW(drawUnique(type, random, false))},
      {"unique_counts", SD_DRAW(drawUnique(type, random, true))},
      {"unique_all", SD_DRAW(drawUniqueAll(type, random))},
      {"histogram_bins", drawHistogram},
      {"bin_counts", drawBinCounts},
  };
}

}  // namespace sd::test
