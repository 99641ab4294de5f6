// How the general kernel adds up. A thread keeps a group of 64-bit sums in its record. A block adds its threads' sums
// pairwise. If several blocks share an element, each writes its part, and the last to arrive adds the parts in their
// order. So one launch does all, and the bits follow from shapes, strides and types alone.
#pragma once

#include "cuda/elementwise/Batch.h"

namespace sd::cuda {

class Sums {
  using Group = Pack<uint64_t, kGroupLength>;

 public:
  SD_DEVICE Sums(const GeneralLaunch& launch, uint32_t record) : launch_(launch), record_(record) {}

  SD_DEVICE void clear() const { SD_ROLLED for (int sum = 0; sum < launch_.sumCount; ++sum) own(sum) = {}; }

  /// T is float32, float64 or uint64. Integers add up unsigned, where overflow wraps.
  template <class T>
  SD_DEVICE void accumulate(int sum, Slot terms, const Batch& batch) const {
    using Wide = std::conditional_t<std::floating_point<T>, double, uint64_t>;
    std::array<Wide, kGroupLength> totals;
    const Group before = own(sum);
    SD_UNROLLED for (int i = 0; i < kGroupLength; ++i) totals[i] = std::bit_cast<Wide>(before[i]);
    SlotCursor<T> cursor(terms, record_);
    auto left = static_cast<int>(std::min<Long>(batch.innerEnd - batch.inner, std::numeric_limits<int>::max()));
    SD_ROLLED for (int group = 0; group < batch.groups; ++group, left -= batch.innerStep()) {
      const Pack<T, kGroupLength> pack = cursor.next();
      SD_UNROLLED for (int i = 0; i < kGroupLength; ++i) {
        if (i < left) totals[i] += pack[i];
      }
    }
    own(sum) = Group::of([&](int i) { return std::bit_cast<uint64_t>(totals[i]); });
  }

  /// All the block's threads call this. It tells each whether its record now has whole sums. The block has the part
  /// `part` of the elements in the tile `tile`.
  SD_DEVICE bool finish(uint32_t tile, uint32_t part) const {
    const int thread = static_cast<int>(threadIdx.x);
    const bool overInner = launch_.summing == Summing::OverInner;
    const int adder = overInner ? thread % launch_.lanes() : thread >> launch_.laneBits;
    const int team = overInner ? thread >> launch_.laneBits : thread % launch_.lanes();
    const uint32_t fanIn = launch_.adders() * kPartsPerThread;
    Long firstPart = tile * launch_.partsPerTile;
    uint32_t* counters = launch_.counters + tile * launch_.countersPerTile;

    // Each round is one level of a tree, in which `fanIn` parts become one.
    for (uint32_t parts = launch_.parts;;) {
      addAcrossBlock(adder, overInner ? 1 : launch_.lanes());
      if (parts == 1) break;
      SD_ROLLED for (int sum = 0; adder == 0 && sum < launch_.sumCount; ++sum) stored(firstPart + part, team, sum) =
          own(sum);
      part /= fanIn;
      const uint32_t siblings = std::min(fanIn, parts - part * fanIn);
      if (!arrivesLast(counters + part, siblings)) return false;
      addParts(firstPart + part * fanIn, static_cast<int>(siblings), adder, team);
      firstPart += parts;
      parts = (parts + fanIn - 1) / fanIn;
      counters += parts;
    }
    if (adder == 0 && overInner) addWithinGroups();
    return adder == 0;
  }

 private:
  SD_DEVICE Group& own(int sum) const { return inSharedMemory<Group>(record_ + sum * kGroupBytes); }

  SD_DEVICE Group& stored(Long part, int team, int sum) const {
    return elementOf<Group>(launch_.partMemory, (part * launch_.sumCount + sum) * launch_.teams() + team);
  }

  SD_DEVICE uint64_t add(int sum, uint64_t a, uint64_t b) const {
    const bool areFloats = (launch_.floatSums >> sum & 1) != 0;
    return areFloats ? std::bit_cast<uint64_t>(std::bit_cast<double>(a) + std::bit_cast<double>(b)) : a + b;
  }

  SD_DEVICE Group add(int sum, Group a, Group b) const {
    return Group::of([&](int i) { return add(sum, a[i], b[i]); });
  }

  /// Neighbouring adders are `spacing` threads apart. The first gets the total.
  SD_DEVICE void addAcrossBlock(int adder, int spacing) const {
    SD_ROLLED for (int distance = launch_.adders() / 2; distance > 0; distance /= 2) {
      __syncthreads();
      const Sums other(launch_, record_ + distance * spacing * launch_.recordBytes);
      SD_ROLLED for (int sum = 0; adder < distance && sum < launch_.sumCount; ++sum) own(sum) =
          add(sum, own(sum), other.own(sum));
    }
  }

  SD_DEVICE void addParts(Long first, int count, int adder, int team) const {
    constexpr int kInFlight = 4;
    SD_ROLLED for (int sum = 0; sum < launch_.sumCount; ++sum) {
      Group total{};
      SD_ROLLED for (int next = adder; next < count;) {
        std::array<Group, kInFlight> parts{};
        SD_UNROLLED for (Group& part : parts) {
          if (next < count) part = stored(first + next, team, sum);
          next += launch_.adders();
        }
        SD_UNROLLED for (const Group& part : parts) total = add(sum, total, part);
      }
      own(sum) = total;
    }
  }

  SD_DEVICE void addWithinGroups() const {
    SD_ROLLED for (int sum = 0; sum < launch_.sumCount; ++sum) {
      Group& group = own(sum);
      group.words[0] = add(sum, add(sum, group[0], group[1]), add(sum, group[2], group[3]));
    }
  }

  const GeneralLaunch& launch_;
  uint32_t record_;
};

}  // namespace sd::cuda
