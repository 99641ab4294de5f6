#pragma once

#include <array>

#include "loops/Functors.h"
#include "sd/Kernels.h"
#include "sd/OpSelection.h"

namespace sd {

enum class FunctorId : int {
#define SD_ROW(FUNCTOR, OP) FUNCTOR,
  SD_FUNCTORS(SD_ROW)
#undef SD_ROW
};

enum class FunctorFamily : int {
#define SD_ROW(FAMILY, ...) FAMILY,
  SD_FAMILIES(SD_ROW, )
#undef SD_ROW
};

/// A back end has a table for each family. This is where a functor is in them.
struct FunctorPlace {
  int family;
  int index;
};

inline constexpr auto kFunctorPlaces = [] {
#define SD_ONE(...) +1  // NOLINT(bugprone-macro-parentheses): a term of a sum
#define SD_ROW(FAMILY, ...) 0 SD_FUNCTORS_OF(FAMILY, SD_ONE),
  std::array<FunctorPlace, 0 SD_FUNCTORS(SD_ONE)> places{};
  const std::array sizes{SD_FAMILIES(SD_ROW, )};
  FunctorPlace next{0, 0};
  for (FunctorPlace& place : places) {
    place = next;
    if (++next.index == sizes[next.family]) next = FunctorPlace{next.family + 1, 0};
  }
  return places;
#undef SD_ROW
#undef SD_ONE
}();

/// Whether the build has the functor's kernels. A GPU copies and sums with Identity's, and every comparison needs two
/// others for int64 against uint64.
constexpr bool isBuilt(FunctorId id) {
#define SD_ROW(FUNCTOR, OP) (NOT_EXCLUDED(OP_##OP) != 0),
  constexpr std::array kSelected{SD_FUNCTORS(SD_ROW)};
#undef SD_ROW
  using enum FunctorId;
  return kSelected[static_cast<int>(id)] || id == Identity || id == LessThan || id == Select;
}

/// The name of the op that owns the functor.
const char* ownerOf(FunctorId id);

/// A functor's loops for this machine's instruction set. Refuses one whose op the build left out.
const Kernels& kernelsOf(FunctorId id);

}  // namespace sd
