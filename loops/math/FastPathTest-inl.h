// Decides whether many values may take a short path.
#if defined(SD_FAST_PATH_TEST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_FAST_PATH_TEST_INL_H
#undef SD_FAST_PATH_TEST_INL_H
#else
#define SD_FAST_PATH_TEST_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

/// Gathers conditions on floats, lane by lane. Limits are positive and a size has no sign. A range includes its low end
/// alone, and never NaN.
template <class V>
class FastPathTest {
  using T = ElementOf<V>;

 public:
  SD_LANES FastPathTest() : passed_(V(0) == 0) {}

  SD_LANES void requireBelow(V size, T high) { add(size < high); }
  SD_LANES void requireWithin(V value, T low, T high) { add(allOf(value >= low, value < high)); }
  /// A NaN may slip through this one.
  SD_LANES void requireBothWithin(V a, V b, T low, T high) { add(allOf(min(a, b) >= low, max(a, b) < high)); }
  SD_LANES void requireAtLeastUnlessZero(V size, T low, V excuse) { add(size >= low || excuse == 0); }
  SD_LANES void requireOtherThan(V value, T positive) { add(value != positive); }

  SD_LANES auto passed() const { return passed_; }
  SD_LANES bool allPassed() const { return all(passed_); }

 private:
  SD_LANES void add(const typename V::Mask& condition) { passed_ = allOf(passed_, condition); }

  typename V::Mask passed_;
};

/// AVX-512's masks cost several times what integer arithmetic does, and positive floats are ordered as their bits are.
/// So each condition is a difference of bits that is negative where it fails, and the signs are gathered.
template <class V>
requires(kIsAvx512&& V::kLanes > 1) class FastPathTest<V> {
  using T = ElementOf<V>;
  using Bits = decltype(bitsOf(V()));

 public:
  SD_LANES FastPathTest() : faults_(0) {}

  SD_LANES void requireBelow(V size, T high) { add(bitsOf(V(high)) - 1 - bitsOf(size)); }
  SD_LANES void requireWithin(V value, T low, T high) {
    add(bitsOf(value) - bitsOf(V(low)));
    requireBelow(value, high);
  }
  SD_LANES void requireBothWithin(V a, V b, T low, T high) {
    requireWithin(a, low, high);
    requireWithin(b, low, high);
  }
  SD_LANES void requireAtLeastUnlessZero(V size, T low, V excuse) {
    add((bitsOf(size) - bitsOf(V(low))) & (Bits(0) - bitsOf(abs(excuse))));
  }
  SD_LANES void requireOtherThan(V value, T positive) {
    add((bitsOf(value) - (bitsOf(V(positive)) + 1)) & (bitsOf(V(positive)) - 1 - bitsOf(value)));
  }

  SD_LANES auto passed() const { return !hasMinusSign(fromBits(faults_)); }
  SD_LANES bool allPassed() const { return !anyTopBit(faults_); }

 private:
  SD_LANES void add(Bits faults) { faults_ = faults_ | faults; }

  Bits faults_;
};

SD_TARGET_END

#endif
