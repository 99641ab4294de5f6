// The product kernel on the CPU. Threads take blocks of c, and the order of an element's terms follows from the shapes
// and strides alone. So the bits do not depend on the threads.
#pragma once

#include "libnd4j/Memory.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Products.h"

namespace sd::cpu {

/// Its strides count elements.
struct StridedMatrix {
  const std::byte* first;
  Long rows;
  Long columns;
  Long rowStride;
  Long columnStride;
};

/// Copies a right factor into strips, as a PackedFactor has them.
void packStrips(DataType type, const StridedMatrix& matrix, std::byte* strips);

/// The threads that some products get, and the scratch memory of each.
struct ProductResources {
  TeamSize team;
  Long workerBytes;
};

/// At least the `workerBytes` of any product of plain matrices with at most that many rows and columns.
Long mostWorkerBytes(Long longestSide);

ProductResources resourcesForBlocks(const Products& p);
void runBlockedProducts(const Products& p, const ProductResources& resources, std::byte* scratch);

// With one row or one column, each element of the matrix is used once, so it is read where it lies.

ProductResources resourcesForVectors(const Products& p);
void runVectorProducts(const Products& p, const ProductResources& resources, std::byte* scratch);

/// The length of equal pieces that are at most about `most`.
inline Long evenPiece(Long length, Long most, Long multiple) {
  return roundUp(divideUp(length, divideUp(length, most)), multiple);
}

}  // namespace sd::cpu
