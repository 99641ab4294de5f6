// The arithmetic of matrix products, for this machine's instruction set. Strides count elements.
#pragma once

#include "loops/kernels/PostOps.h"
#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd::cpu {

struct ByteProduct;

/// The rows of c that stay in registers while a strip is worked out.
inline constexpr Long kTileRows = 6;

/// Memory that is fetched into the second-level cache meanwhile, in bytes: `run` of them at each term, `step` apart. A
/// tile of fewer rows takes less time, and fetches less in step.
struct Prefetch {
  uintptr_t first;
  Long step;
  Long run;
  Long tileStride;
  /// The later tiles fetch nothing.
  Long tiles;
};

/// Where sums go. Each element becomes alpha times its sum plus beta times itself, and then takes the post-ops.
struct TileTarget {
  void* data;
  Long rowStride;
  double alpha = 1;
  double beta = 0;
  ListView<PostOp> postOps = {};
  /// The place of `data` in the post-ops' operands.
  Long firstRow = 0;
  Long firstColumn = 0;
};

/// The product a b, where b and c have at most `stripColumns` columns. Each element adds its terms in order.
struct Strip {
  const void* a = nullptr;
  Long aRowStride = 0;
  Long aStep = 0;
  /// From one tile of rows to the next.
  Long aTileStride = 0;
  /// Each of its rows can be read for `stripColumns` elements.
  const void* b = nullptr;
  Long bStep = 0;
  TileTarget c = {};
  Long rows = 0;
  Long columns = 0;
  Long depth = 0;
  Prefetch next = {};

  // For the kernel of a WeightFormat
  /// From this strip to the next, for a single row that takes several.
  Long stripBytes = 0;
  std::byte* scratch = nullptr;
  const ByteProduct* bytes = nullptr;
};

/// y = alpha x matrix + beta y, for a dense x of `depth` elements and a y of `columns`.
struct VectorProduct {
  const void* x;
  const void* matrix;
  Long leading;
  void* y;
  Long yStride;
  Long columns;
  Long depth;
  double alpha;
  double beta;
};

/// For `byRows`.
inline constexpr Long kMostVectorColumns = 2048;

struct ProductKernels {
  /// Of a register, and of a strip.
  Long lanes;
  Long stripColumns;
  void (*strip)(const Strip& strip);
  /// For a matrix whose rows are dense, and for one whose columns are.
  void (*byRows)(const VectorProduct& product);
  void (*byColumns)(const VectorProduct& product);
};

const ProductKernels& productKernelsFor(DataType type);

}  // namespace sd::cpu
