// The kernel that works each element out from its index alone.
#pragma once

#include "libnd4j/Cast.h"
#include "loops/kernels/Kernel.h"
#include "loops/kernels/Nd4jHash.h"
#include "loops/kernels/Threefry.h"

namespace sd {

/// The kernel that generates elements. It has one output of any type, and only if it is Seeded an input.
struct Generator {
  static constexpr std::string_view kName = "generator";

  enum class Kind {
    Integers,  ///< first + index * stride, which wraps
    Reals,     ///< start + index * step, in float64
    Nd4j,      ///< the fraction that ND4J's generator has at the place first + index * stride
    Uniform,   ///< a multiple of `step` from 0 up to 1, drawn anew at each launch
    Seeded,    ///< likewise, but it follows from `first` and from the input, which is one int64
  };

  Kind kind;
  Long first = 0;
  Long stride = 1;
  double start = 0;
  double step = 1;
  /// The low halves of the states of ND4J's generator.
  uint32_t root = 0;
  uint32_t node = 0;

  static Need needOf(int /*operand*/) { return {}; }

  int output() const { return kind == Kind::Seeded ? 1 : 0; }

  /// What a launch passes to `element`. No two launches of the kind Uniform share one.
  uint64_t keyForLaunch() const;
  SD_HOST_DEVICE uint64_t keyFor(int64_t input) const { return threefry(first, input); }

  template <class T, Kind Which>
  SD_HOST_DEVICE T element(Long index, uint64_t key) const {
    if constexpr (Which == Kind::Integers) {
      return castValue<T>(static_cast<int64_t>(first + static_cast<uint64_t>(index) * stride));
    } else if constexpr (Which == Kind::Reals) {
      return castValue<T>(static_cast<double>(index) * step + start);
    } else if constexpr (Which == Kind::Nd4j) {
      const uint32_t place =
          static_cast<uint32_t>(first) + static_cast<uint32_t>(index) * static_cast<uint32_t>(stride);
      return castValue<T>(nd4jFraction(nd4jHash(root, node, place)));
    } else {
      const double fraction = static_cast<double>(threefry(key, index) >> 11) * 0x1p-53;
      return castValue<T>(static_cast<double>(static_cast<int64_t>(fraction * (1 / step))) * step);
    }
  }

  /// Calls `visit` with the kind as a constant.
  template <class Visit>
  SD_HOST_DEVICE void visitKind(Visit visit) const {
    if (kind == Kind::Integers) return visit(std::integral_constant<Kind, Kind::Integers>());
    if (kind == Kind::Reals) return visit(std::integral_constant<Kind, Kind::Reals>());
    if (kind == Kind::Nd4j) return visit(std::integral_constant<Kind, Kind::Nd4j>());
    visit(std::integral_constant<Kind, Kind::Uniform>());
  }
};

}  // namespace sd
