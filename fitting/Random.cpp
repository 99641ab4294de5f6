#include "sd/Random.h"

#include <cmath>
#include <numeric>

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "loops/cpu/RandomBits.h"
#include "loops/kernels/Threefry.h"

namespace sd::fitting {
namespace {

Long lengthOfFloats(DataType type, ListView<Long> extents) {
  const Long length = ShapeInfo(type, extents).length();
  if (!isFloat(type)) refuse("random numbers are floats, not ", type, "; cast them afterwards");
  return length;
}

/// Random bits under the exponent of 1 give numbers from 1 up to 2, evenly. They are in the compute type.
NDArray fromOneToTwo(DataType type, Long count, uint64_t key) {
  const bool isDouble = type == DataType::DOUBLE;
  const Long words = isDouble ? count : count / 2 + count % 2;
  const NDArray numbers = NDArray::uninitialized(ShapeInfo(computeType(type), {isDouble ? words : 2 * words}));
  cpu::fillRandom({static_cast<uint64_t*>(numbers.buffer()), static_cast<size_t>(words)}, key,
                  isDouble ? 0x000F'FFFF'FFFF'FFFF : 0x007F'FFFF'007F'FFFF,
                  isDouble ? 0x3FF0'0000'0000'0000 : 0x3F80'0000'3F80'0000);
  return numbers.slice(0, 0, count);
}

NDArray inType(const NDArray& numbers, DataType type) {
  return numbers.dataType() == type ? numbers : numbers.cast(type);
}

double rounded(double number, DataType type) { return NDArray::scalar(number).cast(type).e<double>(0); }

}  // namespace

uint64_t Random::nextKey() { return threefry(seed_, stream_++); }

NDArray Random::uniform(DataType type, ListView<Long> extents, double low, double high) {
  const Long length = lengthOfFloats(type, extents);
  const double first = rounded(low, type);
  const double limit = rounded(high, type);
  if (!(first < limit) || !std::isfinite(rounded(limit - first, computeType(type))))
    refuse("uniform needs a low end below the high one, at a finite distance in ", type, ", not ", low, " and ", high);
  NDArray numbers = fromOneToTwo(type, length, nextKey());
  numbers -= 1;
  if (limit - first != 1) numbers *= limit - first;
  if (first != 0) numbers += first;
  numbers = inType(numbers, type);
  // Rounding can reach the high end.
  if (length > 0 && numbers.max().e<double>(0) >= limit) numbers = numbers.where(numbers < limit, first);
  return numbers.reshape(extents);
}

/// Box and Muller's method: a radius and an angle give two numbers.
NDArray Random::normal(DataType type, ListView<Long> extents, double mean, double deviation) {
  const Long length = lengthOfFloats(type, extents);
  if (!std::isfinite(mean) || !std::isfinite(deviation) || deviation < 0)
    refuse("normal needs a finite mean, and a finite deviation from 0 up, not ", mean, " and ", deviation);
  const Long pairs = length / 2 + length % 2;
  NDArray numbers = fromOneToTwo(type, 2 * pairs, nextKey());
  // A block at a time, so that the steps in between stay in the cache.
  constexpr Long kBlockPairs = 1 << 16;
  for (Long first = 0; first < pairs; first += kBlockPairs) {
    const Long count = std::min(kBlockPairs, pairs - first);
    NDArray xs = numbers.slice(0, 2 * first, count);
    NDArray ys = numbers.slice(0, 2 * first + count, count);
    const NDArray radius = (xs.rsub(2).log() * -2).sqrt() * deviation;
    const NDArray angle = (ys - 1.5) * (2 * M_PI);
    xs.assign(angle.cos()) *= radius;
    ys.assign(angle.sin()) *= radius;
  }
  if (mean != 0) numbers += mean;
  return inType(numbers.slice(0, 0, length), type).reshape(extents);
}

/// Lemire's method: the high word of a product, drawn again where the low word shows that it would be too likely.
NDArray Random::integers(DataType type, ListView<Long> extents, Long low, Long high) {
  const auto fits = [&](Long end) {
    return (isSigned(type) || end >= 0) && NDArray::scalar(end).cast(type).e<Long>(0) == end;
  };
  const NDArray numbers = NDArray::uninitialized(ShapeInfo(DataType::INT64, extents));
  if (isFloat(type)) refuse("random integers cannot have the type ", type, "; cast them afterwards");
  if (low >= high || !fits(low) || !fits(high - 1))
    refuse("integers needs a low end below the high one, in the range of ", type, ", not ", low, " and ", high);
  const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  const uint64_t surplus = -span % span;
  const uint64_t key = nextKey();
  const std::span words(static_cast<uint64_t*>(numbers.buffer()), numbers.lengthOf());
  cpu::fillRandom(words, key);
  for (uint64_t& word : words) {
    for (uint64_t attempt = 1; word * span < surplus; ++attempt) word = threefry(key + attempt, word);
    word = static_cast<uint64_t>(__uint128_t{word} * span >> 64) + static_cast<uint64_t>(low);
  }
  return inType(numbers, type);
}

NDArray Random::choice(const NDArray& weights, Long count, bool replace) {
  if (weights.rankOf() != 1) refuse("choice takes a vector of weights, not ", weights.shape());
  if (count < 0) refuse("choice cannot draw ", count, " indices");
  const NDArray given = weights.detach().to(Device::host()).cast(DataType::DOUBLE);
  if (!given.isFinite().logicalAnd(given >= 0).all().e<bool>(0)) refuse("the weights must be finite, and from 0 up");
  const auto positive = (given > 0).sum().e<Long>(0);
  if (positive < (replace ? 1 : count))
    refuse("choice cannot draw ", count, " indices from ", positive, " weights above 0");
  if (replace) {
    const NDArray ends = (given / given.max()).cumsum(0);
    return ends.searchsorted(uniform(DataType::DOUBLE, {count}, 0, ends.get({-1}).e<double>(0)), true);
  }
  // Each index arrives after an exponential wait, at the rate of its weight. The first to arrive are drawn.
  const NDArray waits = -(-uniform(DataType::DOUBLE, given.extents())).log1p();
  return (waits.log() - given.log()).where(given > 0, HUGE_VAL).topK(count, 0, false)[1];
}

/// Fisher and Yates's shuffle. Each place's word is used up before a number takes its place.
NDArray Random::permutation(Long count) {
  NDArray order = NDArray::uninitialized(ShapeInfo(DataType::INT64, {count}));
  const std::span places(static_cast<uint64_t*>(order.buffer()), count);
  cpu::fillRandom(places, nextKey());
  for (size_t i = 0; i < places.size(); ++i) {
    const auto other = static_cast<size_t>(__uint128_t{places[i]} * (i + 1) >> 64);
    places[i] = places[other];
    places[other] = i;
  }
  return order;
}

std::vector<graph::NamedArrays> Random::batches(const graph::NamedArrays& data, Long rows) {
  if (rows < 1) refuse("a batch needs at least one row, not ", rows);
  if (data.empty()) refuse("batches need at least one array");
  const auto& [firstName, first] = *data.begin();
  for (const auto& [name, array] : data) {
    if (array.rankOf() == 0) refuse("'", name, "' has no rows to shuffle; add it to each batch instead");
    if (array.sizeAt(0) != first.sizeAt(0))
      refuse("'", firstName, "' has ", first.sizeAt(0), " rows, but '", name, "' has ", array.sizeAt(0));
  }
  const NDArray order = permutation(first.sizeAt(0));
  const Long count = order.lengthOf();
  std::vector<graph::NamedArrays> all(count / rows + (count % rows == 0 ? 0 : 1));
  for (const auto& [name, array] : data) {
    const NDArray shuffled = array.gather(order.to(array.device()));
    for (Long batch = 0; batch < std::ssize(all); ++batch)
      all[batch].emplace(name, shuffled.slice(0, batch * rows, std::min(rows, count - batch * rows)));
  }
  return all;
}

}  // namespace sd::fitting
