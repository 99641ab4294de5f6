// The lane vocabulary on Highway vectors; Scalar-inl.h says what each word means. A Vector spans several registers and
// issues every operation on each in turn, so that the long dependency chains of the math overlap.
#if defined(SD_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_VECTOR_INL_H
#undef SD_VECTOR_INL_H
#else
#define SD_VECTOR_INL_H
#endif

#include <algorithm>
#include <array>

#include "loops/lanes/Scalar-inl.h"

SD_TARGET_BEGIN

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
#undef SD_HAS_VECTORS
#define SD_HAS_VECTORS 0

template <class T, int Registers = 2, class Widest = T>
using LanesOf = Scalar<T>;

#else
#undef SD_HAS_VECTORS
#define SD_HAS_VECTORS 1

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr int kRegisterLanes = static_cast<int>(hn::MaxLanes(hn::ScalableTag<T>()));

/// Returns a `TYPE` whose register i is `EXPRESSION`.
#define SD_EACH_REGISTER(TYPE, EXPRESSION)                                                    \
  TYPE each;                                                                                  \
  _Pragma("GCC unroll 4") for (int i = 0; i < TYPE::kRegisters; ++i) each.at[i] = EXPRESSION; \
  return each

template <class T, int Lanes>
struct VectorMask {
  using Tag = hn::ScalableTag<T>;
  static constexpr int kRegisters = Lanes / kRegisterLanes<T>;

  hn::Mask<Tag> at[kRegisters];  // NOLINT(modernize-avoid-c-arrays): std::array's members lack this target's attribute

  VectorMask() {}  // NOLINT(modernize-use-equals-default): so does a defaulted one, which NEON's types cannot bear
};

template <class T, int Lanes>
SD_LANES VectorMask<T, Lanes> operator&&(const VectorMask<T, Lanes>& a, const VectorMask<T, Lanes>& b) {
  using Mask = VectorMask<T, Lanes>;
  SD_EACH_REGISTER(Mask, hn::And(a.at[i], b.at[i]));
}

template <class T, int Lanes>
SD_LANES VectorMask<T, Lanes> operator||(const VectorMask<T, Lanes>& a, const VectorMask<T, Lanes>& b) {
  using Mask = VectorMask<T, Lanes>;
  SD_EACH_REGISTER(Mask, hn::Or(a.at[i], b.at[i]));
}

template <class T, int Lanes>
SD_LANES VectorMask<T, Lanes> operator!=(const VectorMask<T, Lanes>& a, const VectorMask<T, Lanes>& b) {
  using Mask = VectorMask<T, Lanes>;
  SD_EACH_REGISTER(Mask, hn::Xor(a.at[i], b.at[i]));
}

template <class T, int Lanes>
SD_LANES VectorMask<T, Lanes> operator!(const VectorMask<T, Lanes>& a) {
  using Mask = VectorMask<T, Lanes>;
  SD_EACH_REGISTER(Mask, hn::Not(a.at[i]));
}

template <class T, int Lanes>
SD_LANES bool all(const VectorMask<T, Lanes>& mask) {
  auto merged = mask.at[0];
  for (int i = 1; i < mask.kRegisters; ++i) merged = hn::And(merged, mask.at[i]);
  return hn::AllTrue(hn::ScalableTag<T>(), merged);
}

template <class T, int Lanes>
SD_LANES bool any(const VectorMask<T, Lanes>& mask) {
  auto merged = mask.at[0];
  for (int i = 1; i < mask.kRegisters; ++i) merged = hn::Or(merged, mask.at[i]);
  return !hn::AllFalse(hn::ScalableTag<T>(), merged);
}

template <class V>
SD_LANES void streamBlocks(V lanes, hn::TFromV<V>* target) {
  if constexpr (sizeof(V) == 16) {
    hn::Stream(lanes, hn::DFromV<V>(), target);
  } else {
    const hn::Half<hn::DFromV<V>> half;
    streamBlocks(hn::LowerHalf(half, lanes), target);
    streamBlocks(hn::UpperHalf(half, lanes), target + hn::MaxLanes(half));
  }
}

/// NEON's estimates have only 8 bits, so it divides.
template <class T>
inline constexpr bool kHasEstimates = HWY_ARCH_X86&& std::is_same_v<T, float>;

template <class V>
SD_LANES V estimateReciprocal(V a) {
  if constexpr (kHasEstimates<hn::TFromV<V>>) return hn::ApproximateReciprocal(a);
  return hn::Div(hn::Set(hn::DFromV<V>(), 1), a);
}

template <class V>
SD_LANES V estimateInverseRoot(V a) {
  if constexpr (kHasEstimates<hn::TFromV<V>>) return hn::ApproximateReciprocalSqrt(a);
  return estimateReciprocal(hn::Sqrt(a));
}

/// The sanitizers cannot see masked or streaming accesses, so an instrumented build makes plain ones.
template <class T>
#ifdef SD_INSTRUMENTED
inline constexpr bool kHasMaskedAccess = false;
#else
inline constexpr bool kHasMaskedAccess = HWY_ARCH_X86 && (sizeof(T) >= 4 || kIsAvx512);
#endif

template <class T, int Lanes>
struct Vector {
  using Element = T;
  using Mask = VectorMask<T, Lanes>;
  using Tag = hn::ScalableTag<T>;
  static constexpr int kLanes = Lanes;
  static constexpr int kRegisters = Mask::kRegisters;
  static constexpr bool kRoughEstimates = kHasEstimates<T> && !kIsAvx512;

  hn::Vec<Tag> at[kRegisters];  // NOLINT(modernize-avoid-c-arrays): as in VectorMask

  Vector() {}  // NOLINT(modernize-use-equals-default): as in VectorMask
  // Copying register by register keeps g++ from holding whole Vectors in memory and moving them 16 bytes at a time.
  // Inlining is not forced, since the implicit members of a struct of Vectors call these without this target.
  Vector(const Vector& other) { *this = other; }
  Vector& operator=(const Vector& other) {
    for (int i = 0; i < kRegisters; ++i) at[i] = other.at[i];
    return *this;
  }
  ~Vector() = default;

  template <Number U>
  SD_LANES Vector(U number) {
    for (int i = 0; i < kRegisters; ++i) at[i] = hn::Set(Tag(), static_cast<T>(number));
  }

  SD_LANES static Vector load(const T* source) {
    SD_EACH_REGISTER(Vector, hn::LoadU(Tag(), source + i * kRegisterLanes<T>));
  }
  SD_LANES static Vector loadWidened(const float* source) {
    SD_EACH_REGISTER(Vector, hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), source + i * kRegisterLanes<T>)));
  }
  SD_LANES void store(T* target) const {
    for (int i = 0; i < kRegisters; ++i) hn::StoreU(at[i], Tag(), target + i * kRegisterLanes<T>);
  }
  SD_LANES static Vector loadFirst(const T* source, Long count) {
    if constexpr (kHasMaskedAccess<T>) {
      SD_EACH_REGISTER(Vector, hn::MaskedLoad(firstLanes(count, i), Tag(), source + i * kRegisterLanes<T>));
    } else {
      std::array<T, Lanes> padded{};
      std::copy_n(source, count, padded.begin());
      return load(padded.data());
    }
  }

  SD_LANES void storeFirst(T* target, Long count) const {
    if constexpr (kHasMaskedAccess<T>) {
      for (int i = 0; i < kRegisters; ++i)
        hn::BlendedStore(at[i], firstLanes(count, i), Tag(), target + i * kRegisterLanes<T>);
    } else {
      std::array<T, Lanes> padded;
      store(padded.data());
      std::copy_n(padded.begin(), count, target);
    }
  }

  SD_LANES static Vector laneNumbers() { SD_EACH_REGISTER(Vector, hn::Iota(Tag(), i * kRegisterLanes<T>)); }
  /// Stores past the caches. It needs only the 16-byte alignment that most arrays have.
  SD_LANES void stream(T* target) const {
#ifdef SD_INSTRUMENTED
    store(target);
#endif
    for (int i = 0; i < kRegisters; ++i) streamBlocks(at[i], target + i * kRegisterLanes<T>);
  }

  // g++ drops a `#pragma GCC target` from friends that are defined in a class, so each names its target itself.
#define SD_WORD(RESULT, SIGNATURE, EXPRESSION) \
  HWY_ATTR SD_LANES friend RESULT SIGNATURE { SD_EACH_REGISTER(RESULT, EXPRESSION); }
  using In = const Vector&;

  SD_WORD(Vector, operator+(In a, In b), hn::Add(a.at[i], b.at[i]))
  SD_WORD(Vector, operator-(In a, In b), hn::Sub(a.at[i], b.at[i]))
  SD_WORD(Vector, operator*(In a, In b), hn::Mul(a.at[i], b.at[i]))
  SD_WORD(Vector, operator/(In a, In b), hn::Div(a.at[i], b.at[i]))
  SD_WORD(Vector, operator-(In a), hn::Neg(a.at[i]))

  SD_WORD(Mask, operator==(In a, In b), hn::Eq(a.at[i], b.at[i]))
  // Highway's Ne is false for NaN on x86.
  SD_WORD(Mask, operator!=(In a, In b), hn::Not(hn::Eq(a.at[i], b.at[i])))
  SD_WORD(Mask, operator<(In a, In b), hn::Lt(a.at[i], b.at[i]))
  SD_WORD(Mask, operator<=(In a, In b), hn::Le(a.at[i], b.at[i]))
  SD_WORD(Mask, operator>(In a, In b), hn::Gt(a.at[i], b.at[i]))
  SD_WORD(Mask, operator>=(In a, In b), hn::Ge(a.at[i], b.at[i]))
  SD_WORD(Vector, select(const Mask& mask, In yes, In no), hn::IfThenElse(mask.at[i], yes.at[i], no.at[i]))
  SD_WORD(Vector, zeroWhere(const Mask& mask, In a), hn::IfThenZeroElse(mask.at[i], a.at[i]))
  SD_WORD(Vector, min(In a, In b), hn::Min(a.at[i], b.at[i]))
  SD_WORD(Vector, max(In a, In b), hn::Max(a.at[i], b.at[i]))

  SD_WORD(Vector, fma(In a, In b, In c), hn::MulAdd(a.at[i], b.at[i], c.at[i]))
  SD_WORD(Vector, fms(In a, In b, In c), hn::MulSub(a.at[i], b.at[i], c.at[i]))
  SD_WORD(Vector, fnma(In a, In b, In c), hn::NegMulAdd(a.at[i], b.at[i], c.at[i]))
  SD_WORD(Vector, abs(In a), hn::Abs(a.at[i]))
  SD_WORD(Vector, floor(In a), hn::Floor(a.at[i]))
  // Scalar has no such word: call nearestWhole.
  SD_WORD(Vector, rint(In a), hn::Round(a.at[i]))
  SD_WORD(Vector, sqrt(In a), hn::Sqrt(a.at[i]))
  SD_WORD(Vector, reciprocal(In a), hn::Div(hn::Set(Tag(), T{1}), a.at[i]))
  SD_WORD(Vector, reciprocalEstimate(In a), estimateReciprocal(a.at[i]))
  SD_WORD(Vector, inverseRootEstimate(In a), estimateInverseRoot(a.at[i]))
  SD_WORD(Vector, copySign(In magnitude, In sign), hn::CopySign(magnitude.at[i], sign.at[i]))

  SD_WORD(Vector, operator&(In a, In b), hn::And(a.at[i], b.at[i]))
  SD_WORD(Vector, operator|(In a, In b), hn::Or(a.at[i], b.at[i]))
  SD_WORD(Vector, operator<<(In a, int count), hn::ShiftLeftSame(a.at[i], count))
  SD_WORD(Vector, operator>>(In a, int count), hn::ShiftRightSame(a.at[i], count))
#undef SD_WORD

 private:
  SD_LANES static auto firstLanes(Long count, int inRegister) {
    return hn::FirstN(Tag(), std::max(Long{0}, count - inRegister * kRegisterLanes<T>));
  }
};

/// Two registers in flight hide much of the math's latency; with more, its values no longer fit in AVX2's sixteen.
template <class T, int Registers = 2, class Widest = T>
using LanesOf = Vector<T, Registers * kRegisterLanes<Widest>>;

/// Lane i gets lane i xor `Distance`, a power of two.
template <int Distance, class T, int Lanes>
SD_LANES auto swapLanes(const Vector<T, Lanes>& a) {
  using V = Vector<T, Lanes>;
  if constexpr (Distance >= kRegisterLanes<T>) {
    SD_EACH_REGISTER(V, a.at[i ^ (Distance / kRegisterLanes<T>)]);
  } else {
    const hn::RebindToSigned<typename V::Tag> tag;
    const auto partners = hn::IndicesFromVec(typename V::Tag(), hn::Xor(hn::Iota(tag, 0), hn::Set(tag, Distance)));
    SD_EACH_REGISTER(V, hn::TableLookupLanes(a.at[i], partners));
  }
}

template <std::floating_point T, int Lanes>
SD_LANES auto bitsOf(const Vector<T, Lanes>& a) {
  using Bits = Vector<typename Format<T>::Bits, Lanes>;
  SD_EACH_REGISTER(Bits, hn::BitCast(typename Bits::Tag(), a.at[i]));
}

template <std::unsigned_integral T, int Lanes>
SD_LANES auto fromBits(const Vector<T, Lanes>& bits) {
  using Floats = Vector<hwy::MakeFloat<T>, Lanes>;
  SD_EACH_REGISTER(Floats, hn::BitCast(typename Floats::Tag(), bits.at[i]));
}

template <std::unsigned_integral T, int Lanes>
SD_LANES bool anyTopBit(const Vector<T, Lanes>& bits) {
  const hn::RebindToSigned<hn::ScalableTag<T>> tag;
  auto merged = bits.at[0];
  for (int i = 1; i < bits.kRegisters; ++i) merged = hn::Or(merged, bits.at[i]);
  return !hn::AllFalse(tag, hn::Lt(hn::BitCast(tag, merged), hn::Zero(tag)));
}

template <int Lanes>
SD_LANES auto widen(const Vector<float, Lanes>& a) {
  using Wide = Vector<double, Lanes>;
  const hn::Half<hn::ScalableTag<float>> half;
  SD_EACH_REGISTER(Wide, hn::PromoteTo(typename Wide::Tag(), i % 2 == 0 ? hn::LowerHalf(half, a.at[i / 2])
                                                                        : hn::UpperHalf(half, a.at[i / 2])));
}

template <int Lanes>
SD_LANES auto narrow(const Vector<double, Lanes>& a) {
  using Narrow = Vector<float, Lanes>;
  const hn::Half<hn::ScalableTag<float>> half;
  SD_EACH_REGISTER(Narrow, hn::Combine(typename Narrow::Tag(), hn::DemoteTo(half, a.at[2 * i + 1]),
                                       hn::DemoteTo(half, a.at[2 * i])));
}

/// Whether a column fills just what one permute reaches. Only x86 has registers that wide, and its permutes ignore the
/// high bits of an index.
template <class T>
constexpr bool fitsRegisters(size_t rows) {
  return rows == (kIsAvx512 ? 2 : 1) * kRegisterLanes<T>;
}

template <const auto& Column, class Indices>
SD_LANES auto permuteColumn(Indices indices) {
  using T = hwy::MakeFloat<hn::TFromV<Indices>>;
  static_assert(fitsRegisters<T>(Column.size()));
  const hn::ScalableTag<T> tag;
  const auto lower = hn::LoadU(tag, Column.data());
#if HWY_TARGET <= HWY_AVX3
  // Highway 1.0.3 has no look-up in two registers.
  const auto upper = hn::LoadU(tag, Column.data() + kRegisterLanes<T>);
  if constexpr (sizeof(T) == 4) {
    return decltype(lower){_mm512_permutex2var_ps(lower.raw, indices.raw, upper.raw)};
  } else {
    return decltype(lower){_mm512_permutex2var_pd(lower.raw, indices.raw, upper.raw)};
  }
#else
  return hn::TableLookupLanes(lower, decltype(hn::IndicesFromVec(tag, indices)){indices.raw});
#endif
}

template <const auto& Column, class Bits, int Lanes>
SD_LANES auto lookupColumn(const Vector<Bits, Lanes>& index) {
  using V = decltype(fromBits(index));
  SD_EACH_REGISTER(V, permuteColumn<Column>(index.at[i]));
}

/// The table rows of `rows[0]`, `rows[2]`, ..., side by side. Plain loads beat gather instructions on most CPUs.
template <class Tag, class T, class Index>
SD_LANES hn::Vec<Tag> loadAlternateRows(Tag tag, const T* table, const Index* rows) {
  constexpr size_t kLanes = hn::MaxLanes(Tag());
  if constexpr (kLanes == 2) {
    return hn::LoadU(tag, table + rows[0]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, loadAlternateRows(half, table, rows + kLanes / 2), loadAlternateRows(half, table, rows));
  }
}

template <const auto& Table, class Bits, int Lanes>
SD_LANES auto lookup(const Vector<Bits, Lanes>& index) {
  using V = decltype(fromBits(index));
  constexpr int kRows = Table.size() / 2;
  if constexpr (fitsRegisters<Bits>(kRows)) {
    return Pair<V>{lookupColumn<kTableColumn<Table, 0>>(index), lookupColumn<kTableColumn<Table, 1>>(index)};
  } else {
    constexpr int kWidth = kRegisterLanes<Bits>;
    const typename V::Tag tag;
    Pair<V> found;
    std::array<Bits, Lanes> offsets;
    const Vector<Bits, Lanes> row = index & (kRows - 1);
    (row + row).store(offsets.data());
    // Reading the offsets back from memory is cheaper than the lane extractions that g++ would make of it.
    asm("" : "+m"(offsets));
    for (int i = 0; i < V::kRegisters; ++i) {
      const auto even = loadAlternateRows(tag, Table.data(), offsets.data() + i * kWidth);
      const auto odd = loadAlternateRows(tag, Table.data(), offsets.data() + i * kWidth + 1);
      if constexpr (sizeof(Bits) == 8) {
        found.high.at[i] = hn::InterleaveLower(tag, even, odd);
        found.low.at[i] = hn::InterleaveUpper(tag, even, odd);
      } else {
        found.high.at[i] = hn::OddEven(hn::DupEven(odd), even);
        found.low.at[i] = hn::OddEven(odd, hn::Reverse2(tag, even));
      }
    }
    return found;
  }
}

#undef SD_EACH_REGISTER
#endif

SD_TARGET_END

#endif
