// TopK::keyOf for vectors of elements.
#if defined(SD_VECTOR_KEYS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_VECTOR_KEYS_INL_H
#undef SD_VECTOR_KEYS_INL_H
#else
#define SD_VECTOR_KEYS_INL_H
#endif

#include <algorithm>
#include <array>
#include <limits>

#include "loops/kernels/TopK.h"
#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

/// These keys have their top bit flipped, and so compare as signed integers.
template <class Bits>
class VectorKeys {
 public:
  using Signed = std::make_signed_t<Bits>;
  static constexpr hn::ScalableTag<Signed> kTag{};
  static constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(kTag));
  static_assert(kLanes <= 16);
  static constexpr Signed kLowest = std::numeric_limits<Signed>::min();
  static constexpr Signed kHighest = std::numeric_limits<Signed>::max();
  static constexpr auto kInfinity = static_cast<Signed>(Format<hwy::MakeFloat<Bits>>::kExponentMask);

  static Signed signedKey(uint64_t key) { return static_cast<Signed>(key ^ ~Bits{kHighest}); }

  explicit VectorKeys(const TopK& kernel)
      : isFloat_(isFloat(kernel.type)),
        flipped_(signedKey(kernel.keyOf(OrderKeys(kernel.type), 0))),
        nan_(signedKey(kernel.keyOf(OrderKeys(kernel.type), kHighest))) {}

  Signed ofZero() const { return flipped_; }
  Signed ofNan() const { return nan_; }

  auto at(const Bits* elements) const {
    const auto bits = hn::LoadU(kTag, reinterpret_cast<const Signed*>(elements));
    if (!isFloat_) return hn::Xor(bits, hn::Set(kTag, flipped_));
    const auto magnitude = hn::And(bits, hn::Set(kTag, kHighest));
    auto keys = hn::IfThenElse(hn::Lt(bits, hn::Zero(kTag)), hn::Not(magnitude), magnitude);
    keys = hn::Xor(hn::IfThenZeroElse(hn::Eq(magnitude, hn::Zero(kTag)), keys), hn::Set(kTag, flipped_));
    return hn::IfThenElse(hn::Gt(magnitude, hn::Set(kTag, kInfinity)), hn::Set(kTag, nan_), keys);
  }

  void encode(const Bits* elements, Long count, Signed* keys) const {
    const VectorKeys own = *this;
    if (count < kLanes) {
      std::array<Bits, kLanes> padded{};
      std::copy_n(elements, count, padded.begin());
      hn::StoreU(own.at(padded.data()), kTag, reinterpret_cast<Signed*>(padded.data()));
      std::copy_n(padded.begin(), count, keys);
      return;
    }
    for (Long i = 0; i + kLanes < count; i += kLanes) hn::StoreU(own.at(elements + i), kTag, keys + i);
    hn::StoreU(own.at(elements + count - kLanes), kTag, keys + count - kLanes);
  }

  /// Turns keys into elements. A zero loses its sign, and a NaN its payload.
  void decode(Signed* keys, Long count) const {
    const Signed flipped = flipped_;
    const Signed magnitude = isFloat_ ? kHighest : 0;
#pragma omp simd
    for (Long i = 0; i < count; ++i) keys[i] ^= flipped ^ ((keys[i] ^ flipped) < 0 ? magnitude : 0);
  }

  /// Whether `decode` would change any of these floats.
  static bool losesAny(const Bits* elements, Long count) {
    const auto* bits = reinterpret_cast<const Signed*>(elements);
    Signed found = 0;
#pragma omp simd reduction(| : found)
    for (Long i = 0; i < count; ++i) found |= (bits[i] == kLowest ? -1 : 0) | (kInfinity - (bits[i] & kHighest));
    return found < 0;
  }

 private:
  bool isFloat_;
  Signed flipped_;
  Signed nan_;
};

SD_TARGET_END

#endif
