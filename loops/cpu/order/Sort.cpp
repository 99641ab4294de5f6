// The sort kernel on the CPU. It sorts integers in the output's own memory: the elements' keys, or for indices, words
// that have the leading bits of a key above an index.

#include <numeric>

#include "loops/cpu/order/Selection.h"
#include "loops/cpu/order/SortPlan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/order/Sort.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/order/SortKeys-inl.h"
#include "loops/cpu/order/VectorKeys-inl.h"

SD_TARGET_BEGIN

/// Copies, in order, the items whose bits under the mask are from `low` to `high`. Returns the end of the copies.
template <class Item>
Item* copyWithin(const Item* items, Long count, Item* copies, Item mask, Item low, Item high) {
  const hn::ScalableTag<Item> tag;
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(tag));
  // A whole vector is stored each time, which must not reach past the copies.
  std::array<Item, cpu::SortPlan::kChunk + kLanes> kept;
  Long i = 0;
  while (i + kLanes <= count) {
    Item* next = kept.data();
    for (const Long end = std::min(count, i + cpu::SortPlan::kChunk); i + kLanes <= end; i += kLanes) {
      const auto all = hn::LoadU(tag, items + i);
      const auto bits = hn::And(all, hn::Set(tag, mask));
      const auto isWithin = hn::Not(hn::Or(hn::Lt(bits, hn::Set(tag, low)), hn::Gt(bits, hn::Set(tag, high))));
      hn::StoreU(hn::Compress(all, isWithin), tag, next);
      next += hn::CountTrue(tag, isWithin);
    }
    copies = std::copy(kept.data(), next, copies);
  }
  return std::copy_if(items + i, items + count, copies,
                      [=](Item item) SD_LAMBDA { return (item & mask) >= low && (item & mask) <= high; });
}

/// Some elements of one row or more, as keys.
template <class Bits>
class KeySource {
 public:
  using Keys = VectorKeys<Bits>;
  using Key = typename Keys::Signed;

  /// Both ends belong to it.
  struct Range {
    Key low;
    Key high;
  };

  KeySource(const TopK& kernel, const Bits* first, Long count) : keys(kernel), elements(first), length(count) {}

  Keys keys;
  const Bits* elements;
  Long length;

  /// Calls `visit(keys, count, first)` on chunks that stay in the cache.
  template <class Visit>
  void forEachChunk(Visit visit) const {
    std::array<Key, cpu::SortPlan::kChunk> chunk;
    for (Long first = 0; first < length; first += std::ssize(chunk)) {
      const Long count = std::min<Long>(std::ssize(chunk), length - first);
      keys.encode(elements + first, count, chunk.data());
      visit(chunk.data(), count, first);
    }
  }

  Range extremes() const {
    Range all{Keys::kHighest, Keys::kLowest};
    forEachChunk([&](const Key* chunk, Long count, Long /*first*/) SD_LAMBDA {
      Key low = all.low;
      Key high = all.high;
#pragma omp simd reduction(min : low) reduction(max : high)
      for (Long i = 0; i < count; ++i) {
        low = chunk[i] < low ? chunk[i] : low;
        high = chunk[i] > high ? chunk[i] : high;
      }
      all = {low, high};
    });
    return all;
  }

  /// Writes the items of one of `parts` parts, in the stretch of `row` that they will have once sorted. A sample makes
  /// the parts about equally large. `itemOf(key, index)` sorts as the key does, and is lowest for the index 0.
  template <class Item, class MakeItem>
  std::span<Item> collect(Long part, Long parts, Item* row, MakeItem itemOf) const {
    const std::array<Key, kSample> sample = sortedSample();
    const auto startOf = [&](Long number) SD_LAMBDA { return itemOf(sample[number * kSample / parts], 0); };
    const Item low = part == 0 ? std::numeric_limits<Item>::min() : startOf(part);
    if (part + 1 < parts && startOf(part + 1) == low) return {};
    const Item high = part + 1 < parts ? static_cast<Item>(startOf(part + 1) - 1) : std::numeric_limits<Item>::max();

    Long below = 0;
    const auto count = [&](const Key* chunk, Long size, Long /*first*/) SD_LAMBDA {
      std::make_unsigned_t<Item> own = 0;
      for (Long i = 0; i < size; ++i) own += itemOf(chunk[i], 0) < low ? 1 : 0;
      below += own;
    };
    if (part > 0) forEachChunk(count);
    Item* end = row + below;
    forEachChunk([&](const Key* chunk, Long size, Long first) SD_LAMBDA {
      std::array<Item, cpu::SortPlan::kChunk> items;
      for (Long i = 0; i < size; ++i) items[i] = itemOf(chunk[i], first + i);
      end = copyWithin(items.data(), size, end, Item{-1}, low, high);
    });
    return {row + below, end};
  }

 private:
  static constexpr Long kSample = 1024;

  std::array<Key, kSample> sortedSample() const {
    std::array<Bits, kSample> drawn;
    for (Long i = 0; i < kSample; ++i) drawn[i] = elements[cpu::samplePlace(i, length)];
    std::array<Key, kSample> sample;
    keys.encode(drawn.data(), kSample, sample.data());
    sortKeys(sample.data(), kSample);
    return sample;
  }
};

/// Turns sorted keys into elements. Zeros get their signs back, and NaNs their payloads, in the order of their row.
template <class Bits, class Key>
void decodeWithTies(const VectorKeys<Bits>& keys, std::span<const Key> row, std::span<Key> sorted) {
  using Keys = VectorKeys<Bits>;
  const auto runOf = [&](Key key) SD_LAMBDA {
    const auto run = std::equal_range(sorted.begin(), sorted.end(), key);
    return std::span(run.first, run.second);
  };
  const std::span<Key> zeros = runOf(keys.ofZero());
  const std::span<Key> nans = runOf(keys.ofNan());
  keys.decode(sorted.data(), std::ssize(sorted));
  if (!zeros.empty()) copyWithin<Key>(row.data(), std::ssize(row), zeros.data(), Keys::kHighest, 0, 0);
  if (!nans.empty())
    copyWithin<Key>(row.data(), std::ssize(row), nans.data(), Keys::kHighest, Keys::kInfinity + 1, Keys::kHighest);
}

template <class Bits>
void sortElements(const cpu::SortPlan& plan, const KeySource<Bits>& source, Long part, Bits* target, std::byte* room) {
  using Key = typename KeySource<Bits>::Key;
  const Long length = plan.kernel.rows.rowLength;
  std::span keys(reinterpret_cast<Key*>(target), source.length);
  if (plan.parts == 1) {
    source.keys.encode(source.elements, source.length, keys.data());
    sortRows(keys.data(), source.length / length, length, room);
  } else {
    keys = source.collect(part, plan.parts, keys.data(), [](Key key, Long /*index*/) SD_LAMBDA { return key; });
    sortKeys(keys.data(), std::ssize(keys));
  }
  // In a long row, a search for zeros and NaNs is quicker than a look at each element.
  const bool mayLose = isFloat(plan.kernel.rows.type) &&
                       (length > cpu::kLongestInLanes || source.keys.losesAny(source.elements, source.length));
  if (!mayLose) return source.keys.decode(keys.data(), std::ssize(keys));
  for (Long first = 0; first < source.length; first += length) {
    const std::span row(reinterpret_cast<const Key*>(source.elements) + first, length);
    decodeWithTies(source.keys, row, plan.parts == 1 ? keys.subspan(first, length) : keys);
  }
}

/// Packs keys and indices into words that sort as the pairs do. A word holds only a key's leading bits if it must, and
/// the words that tie are then sorted again by the next ones.
template <class Bits>
class IndexWords {
 public:
  using Key = typename KeySource<Bits>::Key;

  IndexWords(const TopK& kernel, typename KeySource<Bits>::Range extremes)
      : kernel_(kernel),
        low_(extremes.low),
        commonBits_(std::countl_zero(offsetOf(extremes.high) | 1)),
        indexBits_(static_cast<int>(std::bit_width(static_cast<uint64_t>(kernel.rowLength - 1)))) {}

  int64_t wordOf(Key key, Long index) const { return wordFrom(key, commonBits_, index); }

  /// Turns a row's sorted words into indices.
  void finish(const Bits* row, std::span<int64_t> words) const {
    breakTies(row, words, commonBits_ + 63 - indexBits_);
    const int64_t mask = indexMask();
    for (int64_t& word : words) word &= mask;
  }

 private:
  uint64_t offsetOf(Key key) const { return Bits(key) - Bits(low_); }
  int64_t indexMask() const { return (int64_t{1} << indexBits_) - 1; }

  int64_t wordFrom(Key key, int skippedBits, Long index) const {
    return (static_cast<int64_t>(offsetOf(key) << skippedBits >> 1) & ~indexMask()) | index;
  }

  void breakTies(const Bits* row, std::span<int64_t> words, int sortedBits) const {
    if (sortedBits >= 64) return;
    const OrderKeys order(kernel_.type);
    const auto ties = [mask = indexMask()](int64_t a, int64_t b) SD_LAMBDA { return (a ^ b) <= mask; };
    for (auto run = words.begin(); (run = std::adjacent_find(run, words.end(), ties)) != words.end();) {
      const int64_t first = *run;
      const std::span tied(run,
                           std::find_if(run, words.end(), [&](int64_t word) SD_LAMBDA { return !ties(word, first); }));
      for (int64_t& word : tied) {
        const Long index = word & indexMask();
        word = wordFrom(VectorKeys<Bits>::signedKey(kernel_.keyOf(order, row[index])), sortedBits, index);
      }
      if (!std::ranges::is_sorted(tied)) sortKeys(tied.data(), std::ssize(tied));
      breakTies(row, tied, sortedBits + 63 - indexBits_);
      run += std::ssize(tied);
    }
  }

  TopK kernel_;
  Key low_;
  /// The leading bits that all offsets from the lowest key share.
  int commonBits_;
  int indexBits_;
};

template <class Bits>
void sortIndices(const cpu::SortPlan& plan, const KeySource<Bits>& source, Long part, int64_t* words, std::byte* room) {
  using Key = typename KeySource<Bits>::Key;
  const Long length = plan.kernel.rows.rowLength;
  const IndexWords<Bits> packing(plan.kernel.rows, source.extremes());
  const auto wordOf = [packing](Key key, Long index) SD_LAMBDA { return packing.wordOf(key, index); };
  if (plan.parts > 1) {
    const std::span<int64_t> own = source.collect(part, plan.parts, words, wordOf);
    sortKeys(own.data(), std::ssize(own));
    return packing.finish(source.elements, own);
  }
  source.forEachChunk([=](const Key* chunk, Long count, Long first) SD_LAMBDA {
    for (Long i = 0; i < count; ++i) words[first + i] = wordOf(chunk[i], 0);
  });
  for (Long first = 0; first < source.length; first += length) {
    for (Long i = 0; i < length; ++i) words[first + i] |= i;
  }
  sortRows(words, source.length / length, length, room);
  for (Long first = 0; first < source.length; first += length)
    packing.finish(source.elements + first, {words + first, static_cast<size_t>(length)});
}

void runSortTask(const cpu::SortPlan& plan, const Bindings& bindings, Long task, std::byte* room) {
  const TopK& rows = plan.kernel.rows;
  const Long firstRow = task / plan.parts * plan.blockRows;
  const Long first = firstRow * rows.rowLength;
  const auto run = [&]<class Bits>(Bits /*bits*/) SD_LAMBDA {
    const KeySource<Bits> source(rows, bindings.at<Bits>(0) + first,
                                 std::min(plan.blockRows, rows.rowCount - firstRow) * rows.rowLength);
    plan.kernel.givesIndices ? sortIndices(plan, source, task % plan.parts, bindings.at<int64_t>(1) + first, room)
                             : sortElements(plan, source, task % plan.parts, bindings.at<Bits>(1) + first, room);
  };
  sizeOf(rows.type) == 8 ? run(uint64_t{}) : run(uint32_t{});
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(runSortTask);

namespace {

class PreparedSort final : public PreparedKernel {
 public:
  PreparedSort(const Sort& kernel, const Operands& /*operands*/) : plan_(kernel) {
    scratchBytes = plan_.team.size * plan_.roomBytes();
  }

  void launch(const Bindings& bindings) const override {
    cpu::shareTasks(plan_.team, plan_.taskCount(), [&](Long task, int member) {
      HWY_DYNAMIC_DISPATCH(runSortTask)(plan_, bindings, task, bindings.scratch + member * plan_.roomBytes());
    });
  }

 private:
  cpu::SortPlan plan_;
};

const Registration<Sort, PreparedSort> kSort;

}  // namespace
}  // namespace sd
#endif
