// Reads or adds to the places of an array that indices name.
#pragma once

#include "sd/NDArray.h"

namespace sd {

/// The list has the table's extents, with the indices' in place of `axis`. With `perElement` it has just the indices',
/// which are the table's along the other axes.
struct IndexJob {
  const NDArray& table;
  int axis;
  const NDArray& indices;
  const NDArray& list;
  bool perElement = false;
};

// These take arrays of any type, strides and overlap, and refuse an index that is out of range before they write.

void gather(const IndexJob& job);

/// The table becomes `initial`, which broadcasts to it, plus the list.
void scatterAdd(const IndexJob& job, const NDArray& initial);

}  // namespace sd
