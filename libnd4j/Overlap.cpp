// Two elements coincide when a sum of strides times bounded whole numbers reaches a target. That is NP-hard in general,
// but for real views a search from the largest stride down, pruned by range and divisibility, takes a few steps.
#include "libnd4j/Overlap.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>

#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

/// The sums of stride * k over its terms, each k from 0 to the term's limit.
class BoundedSum {
 public:
  void add(Long stride, Long limit) {
    if (stride == 0 || limit == 0) return;
    Term* end = terms_.data() + count_;
    Term* place = std::find_if(terms_.data(), end, [&](const Term& term) { return term.stride <= stride; });
    if (place != end && place->stride == stride) {
      place->limit += limit;
      return;
    }
    std::move_backward(place, end, end + 1);
    *place = {stride, limit};
    ++count_;
  }

  /// Whether some sum lies in [low, high].
  bool reaches(Long low, Long high) {
    reach_[count_] = 0;
    divisor_[count_] = 0;
    for (int i = count_ - 1; i >= 0; --i) {
      reach_[i] = reach_[i + 1] + terms_[i].stride * terms_[i].limit;
      divisor_[i] = std::gcd(divisor_[i + 1], terms_[i].stride);
    }
    // The larger strides only make multiples of their common divisor, which the smaller ones may be unable to complete.
    Long divisor = 0;
    for (int i = 0; i < count_ && high >= 0; ++i) {
      divisor = std::gcd(divisor, terms_[i].stride);
      if (high / divisor * divisor < low - reach_[i + 1]) return false;
    }
    return search(0, low, high);
  }

 private:
  struct Term {
    Long stride;
    Long limit;
  };

  bool search(int index, Long low, Long high) {
    if (high < 0 || low > reach_[index]) return false;
    if (low <= 0) return true;
    if (high / divisor_[index] * divisor_[index] < low) return false;
    const auto [stride, limit] = terms_[index];
    for (Long k = std::min(limit, high / stride); k >= 0 && low - k * stride <= reach_[index + 1]; --k) {
      if (++steps_ > kMaxSteps) refuse("the strides of an output are too intricate to rule out overlap");
      if (search(index + 1, low - k * stride, high - k * stride)) return true;
    }
    return false;
  }

  static constexpr int kMaxTerms = 2 * kMaxRank;
  static constexpr int kMaxSteps = 1 << 20;

  int count_ = 0;
  int steps_ = 0;
  std::array<Term, kMaxTerms> terms_;  // by falling stride
  std::array<Long, kMaxTerms + 1> reach_;
  std::array<Long, kMaxTerms + 1> divisor_;
};

}  // namespace

StridedMemory::StridedMemory(const NDArray& array)
    : first(reinterpret_cast<uintptr_t>(array.buffer())), shape(array.shape()) {}

ByteRange byteRange(StridedMemory memory) {
  const auto& [first, shape] = memory;
  const Long size = sizeOf(shape.dataType());
  if (shape.isContiguous()) return {first, first + shape.length() * size};
  Long below = 0;
  Long above = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Long reach = shape.strides()[axis] * (shape.extents()[axis] - 1);
    (reach < 0 ? below : above) += reach;
  }
  return {first + below * size, first + above * size};
}

bool mayOverlap(StridedMemory a, StridedMemory b) {
  if (a.shape.length() == 0 || b.shape.length() == 0) return false;
  const ByteRange first = byteRange(a);
  const ByteRange second = byteRange(b);
  return first.begin < second.end && second.begin < first.end;
}

bool sameView(StridedMemory a, StridedMemory b) {
  if (a.first != b.first || sizeOf(a.shape.dataType()) != sizeOf(b.shape.dataType())) return false;
  const ListView<Long> extents = significantExtents(a.shape.extents());
  if (extents != significantExtents(b.shape.extents())) return false;
  const auto aStrides = a.shape.strides().last(extents.size());
  const auto bStrides = b.shape.strides().last(extents.size());
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] != 1 && aStrides[axis] != bStrides[axis]) return false;
  }
  return true;
}

bool overlap(StridedMemory a, StridedMemory b) {
  if (!mayOverlap(a, b)) return false;
  // Walking up from a's lowest element and down from b's highest makes every term positive.
  BoundedSum walk;
  for (const ShapeInfo* shape : {&a.shape, &b.shape}) {
    for (int axis = 0; axis < shape->rank(); ++axis) {
      const Long steps = shape->extents()[axis] - 1;
      if (steps > 0) walk.add(std::abs(shape->strides()[axis]) * sizeOf(shape->dataType()), steps);
    }
  }
  const auto lastByte = static_cast<Long>(byteRange(b).end - 1 - byteRange(a).begin);
  return walk.reaches(lastByte - (sizeOf(a.shape.dataType()) - 1) - (sizeOf(b.shape.dataType()) - 1), lastByte);
}

bool overlapsItself(const ShapeInfo& shape) {
  if (shape.isContiguous()) return false;
  // Let `lead` be the first axis on which two indices differ: by 1 to n - 1 there, and by up to n - 1 either way on
  // each later axis.
  for (int lead = 0; lead < shape.rank(); ++lead) {
    if (shape.extents()[lead] == 1) continue;
    const Long leadStride = std::abs(shape.strides()[lead]);
    BoundedSum difference;
    difference.add(leadStride, shape.extents()[lead] - 2);
    Long target = -leadStride;
    for (int axis = lead + 1; axis < shape.rank(); ++axis) {
      const Long steps = shape.extents()[axis] - 1;
      if (steps == 0) continue;
      difference.add(std::abs(shape.strides()[axis]), 2 * steps);
      target += std::abs(shape.strides()[axis]) * steps;
    }
    if (difference.reaches(target, target)) return true;
  }
  return false;
}

}  // namespace sd
