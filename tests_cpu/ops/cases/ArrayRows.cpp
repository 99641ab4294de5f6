// Rolls, repeats, diagonals, running products, sums of products, and bits.
#include <map>

#include "support/Draws.h"
#include "support/Geometry.h"

namespace sd::test {
namespace {

ShapedCall drawRoll(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random), random);
  const Extents shape = extentsOf(x);
  Extents shifts{random.between(-12, 12)};
  if (random.chance(0.3)) {
    Values values = valuesOf(x);
    std::rotate(values.begin(), values.end() - (shifts[0] + 12 * x.lengthOf()) % x.lengthOf(), values.end());
    return {{x}, {.i = {1, shifts[0]}}, {arrayOf(type, shape, values)}};
  }
  while (random.chance(0.5) && shifts.size() < 4) shifts.push_back(random.between(-12, 12));
  Extents axes(shifts.size());
  for (Long& axis : axes) axis = random.between(0, x.rankOf() - 1);
  const NDArray z = gathered(x, shape, [&](Extents at) {
    for (size_t i = 0; i < axes.size(); ++i)
      at[axes[i]] = (at[axes[i]] - shifts[i] + 12 * shape[axes[i]]) % shape[axes[i]];
    return at;
  });
  for (Long& axis : axes) axis = eitherWay(axis, x.rankOf(), random);
  ShapedCall call = withLists({{x}, {}, {z}}, {shifts, axes}, random);
  if (call.inputs.size() == 1) call.args.i = joined({counted(shifts), axes});
  return call;
}

ShapedCall drawRepeat(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random), random);
  Extents shape = extentsOf(x);
  const Long axis = random.between(0, x.rankOf() - 1);
  const bool isEven = random.chance(0.5);
  Extents counts(shape[axis], random.between(0, 3));
  Extents sources;
  for (Long i = 0; i < shape[axis]; ++i) {
    if (!isEven) counts[i] = random.between(0, 3);
    sources.insert(sources.end(), counts[i], i);
  }
  shape[axis] = std::ssize(sources);
  const NDArray z = gathered(x, shape, [&](Extents at) {
    at[axis] = sources[at[axis]];
    return at;
  });
  const Args args{.i = {counts[0], eitherWay(axis, x.rankOf(), random)}};
  return {isEven ? Arrays{x} : Arrays{x, NDArray::create<Long>({std::ssize(counts)}, counts)}, args, {z}};
}

ShapedCall drawDiagonal(DataType type, Random& random, bool sums) {
  const Extents whole = smallShape(random, 2);
  const NDArray x = sums ? smallWholes(type, whole, random) : anyValues(type, whole, random);
  const Long rowAxis = random.between(0, x.rankOf() - 1);
  const Long columnAxis = (rowAxis + random.between(1, x.rankOf() - 1)) % x.rankOf();
  const Long offset = random.between(-3, 3);
  Extents rows;
  for (Long row = 0; row < whole[rowAxis]; ++row) {
    if (row + offset >= 0 && row + offset < whole[columnAxis]) rows.push_back(row);
  }
  Extents others;
  for (Long axis = 0; axis < x.rankOf(); ++axis) {
    if (axis != rowAxis && axis != columnAxis) others.push_back(whole[axis]);
  }
  const NDArray z = gathered(x, joined({others, {std::ssize(rows)}}), [&](const Extents& at) {
    Extents source;
    for (Long axis = 0, next = 0; axis < x.rankOf(); ++axis)
      source.push_back(axis == rowAxis ? rows[at.back()] : axis == columnAxis ? rows[at.back()] + offset : at[next++]);
    return source;
  });
  const Args args{.i = {offset, eitherWay(rowAxis, x.rankOf(), random), eitherWay(columnAxis, x.rankOf(), random)}};
  if (!sums) return {{x}, args, {z}};
  Values totals(lengthOf(others));
  for (size_t i = 0; const Value value : valuesOf(z)) totals[i++ / rows.size()] += value;
  return {{x}, args, {arrayOf(widenedTypeFor(type), others, totals)}};
}

ShapedCall drawDiagonalMatrices(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random), random);
  const Long offset = random.between(-2, 2);
  Extents shape = extentsOf(x);
  shape.back() += std::abs(offset);
  const Elements vectors(x);
  const NDArray z = tabulated(type, joined({shape, {shape.back()}}), [&](Extents at) -> Value {
    const Long column = at.back();
    at.pop_back();
    const Long row = std::exchange(at.back(), std::min(at.back(), column));
    return column - row == offset ? vectors(at) : 0;
  });
  return {{x}, {.i = {offset}}, {z}};
}

ShapedCall drawCumulativeProduct(DataType type, Random& random) {
  const Extents shape = smallShape(random);
  const NDArray x = smallWholes(type, shape, random);
  const Long axis = random.between(0, x.rankOf() - 1);
  const bool exclusive = random.chance(0.5);
  const bool fromEnd = random.chance(0.5);
  const Elements factors(x);
  const NDArray z = tabulated(type, shape, [&](Extents at) {
    const Long own = at[axis];
    Value product = 1;
    for (at[axis] = 0; at[axis] < shape[axis]; ++at[axis]) {
      if (at[axis] == own ? !exclusive : (at[axis] > own) == fromEnd) product *= factors(at);
    }
    return castTo(type, product, true);
  });
  return {{x}, {.i = {exclusive ? 1 : 0, fromEnd ? 1 : 0, eitherWay(axis, x.rankOf(), random)}}, {z}};
}

/// Sums the products over all values of all letters.
NDArray naiveContraction(const Arrays& operands, const std::vector<std::string>& subscripts, const std::string& result,
                         const std::map<char, Long>& extents) {
  Extents shape;
  for (const char letter : result) shape.push_back(extents.at(letter));
  Long count = 1;
  for (const auto& [letter, extent] : extents) count *= extent;
  std::vector<Values> values;
  for (const NDArray& operand : operands) values.push_back(valuesOf(operand));
  Values sums(lengthOf(shape));
  for (Long flat = 0; flat < count; ++flat) {
    std::map<char, Long> at;
    for (Long rest = flat; const auto& [letter, extent] : extents)
      at[letter] = std::exchange(rest, rest / extent) % extent;
    const auto placeOf = [&](const std::string& letters, const Extents& own) {
      Long place = 0;
      for (size_t axis = 0; axis < own.size(); ++axis) place = place * own[axis] + at[letters[axis]] % own[axis];
      return place;
    };
    Value product = 1;
    for (size_t i = 0; i < operands.size(); ++i) product *= values[i][placeOf(subscripts[i], extentsOf(operands[i]))];
    sums[placeOf(result, shape)] += product;
  }
  return arrayOf(widenedTypeFor(operands[0].dataType()), shape, sums);
}

ShapedCall drawEinsum(DataType type, Random& random) {
  const std::string letters = "abcdZ";
  std::map<char, Long> wanted;
  for (const char letter : letters) wanted[letter] = random.between(1, 3);
  std::map<char, Long> extents;
  Arrays operands;
  std::vector<std::string> subscripts(random.chance(0.05) ? 10 : random.between(1, 4));
  std::string equation;
  for (std::string& own : subscripts) {
    const char broadcast = random.chance(0.2) ? random.pick(letters) : ' ';
    Extents shape;
    for (Long rank = random.between(0, 3); rank > 0; --rank) {
      const char letter = own.append(1, random.pick(letters)).back();
      shape.push_back(letter == broadcast ? 1 : wanted[letter]);
      extents[letter] = std::max(extents[letter], shape.back());
    }
    operands.push_back(filled(type, shape, [&] { return random.between(isFloat(type) ? -1 : 0, 1); }));
    equation += (operands.size() > 1 ? "," : "") + own;
  }
  std::string result;
  const bool isImplicit = random.chance(0.3);
  for (const auto& [letter, extent] : extents) {
    if (isImplicit && std::ranges::count(equation, letter) == 1) result += letter;
    if (!isImplicit && random.chance(0.5))
      result.insert(result.begin() + random.between(0, std::ssize(result)), letter);
  }
  if (!isImplicit) equation += " -> " + result;
  return {operands,
          {.i = {equation.begin(), equation.end()}},
          {naiveContraction(operands, subscripts, result, extents)},
          0,
          0,
          false};
}

ShapedCall drawTensorDot(DataType type, Random& random) {
  const std::map<char, Long> extents{
      {'a', random.between(1, 4)}, {'b', random.between(1, 4)}, {'c', random.between(1, 4)}, {'d', 3}};
  const auto [x, y, result, integers] = random.pick<std::tuple<std::string, std::string, std::string, Extents>>({
      {"abc", "bcd", "ad", {2}},
      {"ab", "cd", "abcd", {0}},
      {"abc", "cda", "bd", {0, 2, -1, 0, 0, 2}},
      {"abcd", "db", "ac", {0, 2, 1, 3, -1, -2}},
  });
  Arrays operands;
  for (const std::string& letters : {x, y}) {
    Extents shape;
    for (const char letter : letters) shape.push_back(extents.at(letter));
    operands.push_back(smallWholes(type, shape, random));
  }
  return {operands, {.i = integers}, {naiveContraction(operands, {x, y}, result, extents)}, 0, 0, false};
}

using Bits = __int128_t;

/// Floats have no bits to work on, so integers of their width stand in.
ShapedCall drawBits(DataType given, Random& random, Bits (*apply)(Bits x, Bits y), int inputs = 2) {
  const DataType type = !isFloat(given) ? given : sizeOf(given) == 2 ? DataType::INT16 : DataType::UINT32;
  const Extents shape = randomShape(random);
  const NDArray x = anyValues(type, shape, random);
  const NDArray y = filled(type, broadcastable(shape, random),
                           [&] { return random.chance(0.2) ? random.anyOf(type) : random.between(0, 70); });
  Values results = valuesOf(x);
  const Values others = valuesOf(y);
  for (size_t i = 0; const size_t place : broadcastIndices(extentsOf(y), shape)) {
    const Bits bits = apply(static_cast<Bits>(results[i]), static_cast<Bits>(others[place]));
    results[i++] = type == DataType::BOOL ? static_cast<Value>(bits & 1) : wrapTo(type, bits);
  }
  return {inputs == 1 ? Arrays{x} : Arrays{x, y}, {}, {arrayOf(type, shape, results)}};
}

DataType shiftable(DataType type) { return type == DataType::BOOL ? DataType::INT8 : type; }
int clampedCount(Bits count) { return count < 0 || count > 64 ? 64 : static_cast<int>(count); }

}  // namespace

std::vector<ShapedOpRow> arrayRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"roll_along", drawRoll, Linear},
      {"repeat_along", drawRepeat, InGraphs},
      {"diagonal", SD_DRAW(drawDiagonal(type, random, false)), Linear},
      {"diagonal_sum", SD_DRAW(drawDiagonal(type, random, true)), InGraphs},
      {"diag_embed", drawDiagonalMatrices, Linear},
      {"cumprod", drawCumulativeProduct, Curved, true},
      {"einsum", drawEinsum, Linear, true},
      {"contract_axes", drawTensorDot, Linear, true},
      {"bitwise_and", SD_DRAW(drawBits(type, random, [](Bits x, Bits y) { return x & y; }))},
      {"bitwise_or", SD_DRAW(drawBits(type, random, [](Bits x, Bits y) { return x | y; }))},
      {"bitwise_xor", SD_DRAW(drawBits(type, random, [](Bits x, Bits y) { return x ^ y; }))},
      {"toggle_bits", SD_DRAW(drawBits(
                          type, random, [](Bits x, Bits /*y*/) { return ~x; }, 1))},
      {"shift_bits", SD_DRAW(drawBits(shiftable(type), random, [](Bits x, Bits y) { return x << clampedCount(y); }))},
      {"rshift_bits", SD_DRAW(drawBits(shiftable(type), random, [](Bits x, Bits y) { return x >> clampedCount(y); }))},
  };
}

}  // namespace sd::test
