#include <algorithm>
#include <utility>

#include "loops/cpu/elementwise/Planes.h"
#include "loops/cpu/products/ProductKernels.h"
#include "loops/cpu/products/ProductPass.h"
#include "loops/cpu/threads/Team.h"

namespace sd::cpu {

namespace {

constexpr Long kFewestColumns = 16;

}  // namespace

/// A vector that is not dense is copied to the scratch memory.
ProductResources resourcesForVectors(const Products& p) {
  const Long size = sizeOf(p.type);
  const Long columns = p.m == 1 ? p.n : p.m;
  const bool isDense = (p.m == 1 ? p.a.columnStride() : p.b.rowStride()) == 1;
  return {TeamSize(p.count() * columns * p.k / 3 * (size / 4), 1, p.count() * divideUp(columns, kFewestColumns)),
          isDense ? 0 : roundUp(p.k * size, kCacheLine)};
}

void runVectorProducts(const Products& p, const ProductResources& resources, std::byte* scratch) {
  const bool isRow = p.m == 1;
  const Matrices& vectors = isRow ? p.a : p.b;
  const Matrices& matrices = isRow ? p.b : p.a;
  const Long size = sizeOf(p.type);
  const Long columns = isRow ? p.n : p.m;
  const Long vectorStride = isRow ? vectors.columnStride() : vectors.rowStride();
  const Long columnStride = isRow ? matrices.columnStride() : matrices.rowStride();
  const bool byColumns = (isRow ? matrices.rowStride() : matrices.columnStride()) == 1;
  const Long leading = byColumns ? columnStride : isRow ? matrices.rowStride() : matrices.columnStride();
  const ProductKernels& kernels = productKernelsFor(p.type);

  Team team(resources.team);
  const Long piece = evenPiece(
      columns, std::min(divideUp(columns, divideUp(team.size(), p.count())), kMostVectorColumns), kFewestColumns);
  const Long pieces = divideUp(columns, piece);
  Tasks tasks(team, p.count() * pieces);
  team.run([&](int member) {
    tasks.share(member, [&](Long task) {
      const Long index = task / pieces;
      const Long first = task % pieces * piece;
      const Long yStride = isRow ? 1 : p.c.leading;
      std::byte* x = p.start(vectors, index);
      if (vectorStride != 1) {
        std::byte* dense = scratch + member * resources.workerBytes;
        planeCopierFor(static_cast<int>(size))(std::exchange(x, dense), dense, {p.k, vectorStride * size, size},
                                               {1, 0, 0});
      }
      (byColumns ? kernels.byColumns : kernels.byRows)({x, p.start(matrices, index) + first * columnStride * size,
                                                        leading, p.start(p.c, index) + first * yStride * size, yStride,
                                                        std::min(piece, columns - first), p.k, p.alpha, p.beta});
    });
  });
}

}  // namespace sd::cpu
