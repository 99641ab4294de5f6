// Kernels as values: loops over dense blocks.
#pragma once

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

/// Computes `count` elements from dense blocks of the compute type. It runs on several threads at once and must not
/// throw. There are always two output pointers; a block may be the very same memory as an input block.
using InnerLoop = void (*)(const void* const* inputs, void* const* outputs, Long count);

/// How an op's result type follows from its operands'.
enum class ResultType {
  Promoted,    ///< the operands' promoted type
  Float,       ///< likewise, but integers become float32 (up to 16 bits) or float64
  Comparison,  ///< computed in the promoted type; the loop writes bool
  Logical,     ///< operands are read as bool; the result is 1 or 0 in their promoted type
};

template <class T>
struct Gradients {
  T dx;
  T dy;
};

/// The inner loops of one op, by compute type. The 16-bit floats compute in float32, and bool in uint8.
struct Kernels {
  /// Inputs x, y; output z.
  PerDataType<InnerLoop> forward = {};
  /// Inputs x, y, g; outputs dx, dy, of which an unwanted one is null.
  PerDataType<InnerLoop> gradients = {};
  /// It must agree with what the forward loops write.
  ResultType resultType = ResultType::Float;
  /// Time for one element, in units of an addition. It decides from what size threads pay.
  int cost = 16;
  /// For dx and for dy, a bit for each input before g that it depends on. The loop ignores the others.
  std::array<int, 2> gradientReads = {~0, ~0};
  /// Not for users: the library's own kernels carry a number, by which a device finds its counterpart.
  int row = -1;

  /// Float kernels from a functor with `static T apply(T x, T y)` and, if it has gradients,
  /// `static Gradients<T> gradients(T x, T y, T g)`, both templates over T. An `apply` that returns bool makes a
  /// comparison of floats.
  template <class Functor>
  static constexpr Kernels of() {
    Kernels kernels;
    kernels.addLoops<Functor, float>();
    kernels.addLoops<Functor, double>();
    return kernels;
  }

 private:
  template <class Functor, class T>
  constexpr void addLoops() {
    constexpr bool kCompares = std::is_same_v<decltype(Functor::apply(T(), T())), bool>;
    if (kCompares) resultType = ResultType::Comparison;
    forward[kDataTypeOf<T>] = [](const void* const* inputs, void* const* outputs, Long count) {
      const auto* x = static_cast<const T*>(inputs[0]);
      const auto* y = static_cast<const T*>(inputs[1]);
      auto* z = static_cast<std::conditional_t<kCompares, bool, T>*>(outputs[0]);
      for (Long i = 0; i < count; ++i) z[i] = Functor::apply(x[i], y[i]);
    };
    if constexpr (requires(T value) { Functor::gradients(value, value, value); }) {
      gradients[kDataTypeOf<T>] = [](const void* const* inputs, void* const* outputs, Long count) {
        const auto* x = static_cast<const T*>(inputs[0]);
        const auto* y = static_cast<const T*>(inputs[1]);
        const auto* g = static_cast<const T*>(inputs[2]);
        for (Long i = 0; i < count; ++i) {
          const Gradients<T> terms = g[i] == 0 ? Gradients<T>{} : Functor::gradients(x[i], y[i], g[i]);
          if (outputs[0] != nullptr) static_cast<T*>(outputs[0])[i] = terms.dx;
          if (outputs[1] != nullptr) static_cast<T*>(outputs[1])[i] = terms.dy;
        }
      };
    }
  }
};

}  // namespace sd
