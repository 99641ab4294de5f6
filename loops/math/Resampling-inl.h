// One row of a sparse matrix times an axis. The lanes run along the axes after that.
#if defined(SD_RESAMPLING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_RESAMPLING_INL_H
#undef SD_RESAMPLING_INL_H
#else
#define SD_RESAMPLING_INL_H
#endif

#include "loops/lanes/Scalar-inl.h"

SD_TARGET_BEGIN

/// `termAt(entry)` gives an entry's weight times its lanes.
template <class V, class TermAt>
SD_LANES V combineEntries(Long first, Long end, bool takesLargest, TermAt termAt) {
  if (first == end) return 0;
  V total = termAt(first);
  for (Long entry = first + 1; entry < end; ++entry) {
    const V term = termAt(entry);
    total = takesLargest ? select(term > total || term != term, term, total) : total + term;
  }
  return total;
}

SD_TARGET_END

#endif
