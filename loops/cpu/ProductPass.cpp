#include "loops/cpu/ProductPass.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "loops/cpu/FirstError.h"
#include "loops/cpu/Planes.h"
#include "loops/cpu/ProductKernels.h"
#include "loops/cpu/Scratch.h"
#include "loops/cpu/Team.h"

namespace sd::cpu {
namespace {

/// A strip of b this deep stays in or near the first-level cache.
constexpr Long kMostDepth = 384;
/// Each row of b is read this far at a time.
constexpr Long kPackedRowBytes = 256;
/// Multiply-adds in the time of one elementwise addition.
constexpr Long kTermsPerAddition = 12;
/// A late or slow thread then holds up little.
constexpr Long kTasksPerThread = 3;

/// A block of a stays in the second-level cache. Where its size is unknown, sysconf gives 0.
Long blockBytes() {
  static const Long kBytes = std::clamp<Long>(sysconf(_SC_LEVEL2_CACHE_SIZE) * 3 / 8, 192 << 10, 384 << 10);
  return kBytes;
}

/// The length of equal pieces that are at most about `most`.
Long evenPiece(Long length, Long most, Long multiple) {
  return roundUp(divideUp(length, divideUp(length, most)), multiple);
}

Long knob(const char* name, Long otherwise) { const char* t = std::getenv(name); return t ? std::atol(t) : otherwise; }
#define kPackedRows knob("K_ROWS", 132)
#define kFewestRows knob("K_FEW", 48)
#define kTasks knob("K_TASKS", 2)
#define kDepth knob("K_DEPTH", 384)

/// Copies `count` columns of a tile, which lie `leading` bytes apart, side by side.
template <Long Bytes>
void gatherColumns(const std::byte* source, Long leading, Long count, std::byte* target) {
  for (Long i = 0; i < count; ++i) std::memcpy(target + i * Bytes, source + i * leading, Bytes);
}

class BlockedProducts {
 public:
  explicit BlockedProducts(const Products& products)
      : p_(products),
        kernels_(productKernelsFor(p_.type)),
        size_(sizeOf(p_.type)),
        copy_(planeCopierFor(static_cast<int>(size_))),
        depth_(evenPiece(p_.k, kDepth, 1)),
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no pass is made of a product without terms.
        rows_(evenPiece(p_.m, std::min(blockBytes() / size_ / depth_, isPacked() ? kPackedRows : p_.m), kTileRows)),
        columns_(roundUp(p_.n, kernels_.stripColumns)),
        packedColumns_(std::min(columns_, p_.b.transposed || isPacked() ? kernels_.stripColumns : kPackedRowBytes / size_)) {}

  void run() {
    const Long work = p_.count() * p_.m * p_.n / kTermsPerAddition * p_.k * (size_ / 4);
    Team team(work, 1, p_.count() * divideUp(p_.m, kTileRows) * divideUp(p_.n, kernels_.stripColumns));
    divideAmong(team.size());
    const Long bBytes = isPacked() ? 0 : roundUp(depth_ * packedColumns_ * size_, kCacheLine);
    const Long bytes = bBytes + (packsA() ? roundUp(rows_ * packedRowStride() * size_, kCacheLine) : 0);
    Scratch scratch(team.size() * bytes);
    Tasks groups(team, divideUp(blockCount(), group_));
    FirstError error;
    team.run([&](int member) {
      std::byte* own = scratch.data() + member * bytes;
      groups.share(member, [&](Long task) {
        const Worker worker{own + bBytes, own, groups.continuesAfter(task),
                            isPacked() && kCross ? p_.packedB->startInNext(columns_ < p_.n ? member : 0, team.size()) : 0};
        error.catching([&] { runGroup(task, worker); });
      });
    });
    error.rethrow();
  }

 private:
  struct Worker {
    std::byte* aPack;
    std::byte* bPack;
    /// Whether it goes on to the next block; and if not, what the next product will read first.
    bool continues;
    uintptr_t afterwards;
  };

  bool isPacked() const { return p_.packedB != nullptr; }
  Long blockCount() const { return p_.count() * divideUp(p_.m, rows_) * divideUp(p_.n, columns_); }

  /// Each cut repeats some packing, so the longer side is cut. With b packed, rows are cut while that leaves enough to
  /// hide b's way from memory: a thread then has the same rows in the next product.
  void divideAmong(int threads) {
    while (threads > 1 && blockCount() < kTasks * threads) {
      const bool prefersRows = (isPacked() || (p_.epilogue != nullptr && p_.epilogue->prefersWholeRows)) && rows_ >= 2 * kFewestRows;
      const bool cutsColumns = !prefersRows && columns_ > kernels_.stripColumns && (2 * columns_ >= rows_ || rows_ == kTileRows);
      if (!cutsColumns && rows_ == kTileRows) return;
      Long& side = cutsColumns ? columns_ : rows_;
      side = roundUp(side / 2, cutsColumns ? kernels_.stripColumns : kTileRows);
    }
    if (p_.epilogue == nullptr || blockCount() > p_.count()) return;
    group_ = std::clamp(kFinishBytes / (p_.m * p_.n * size_), Long{1}, divideUp(p_.count(), kTasks * threads));
  }

  /// It pays where a block is used often, and its rows would evict one another or lie across the lines.
  bool packsA() const {
    const bool collides = kPackA && p_.a.leading * size_ % 1024 == 0 && rows_ > 4 * kTileRows;
    return columns_ > 2 * kernels_.stripColumns && (p_.a.transposed || collides);
  }

  Long packedRowStride() const { return roundUp(depth_ * size_, 2 * kCacheLine) / size_ + kCacheLine / size_; }

  void placeA(Strip& strip, const std::byte* a, std::byte* pack) const {
    const bool packs = packsA();
    strip.a = packs ? pack : a;
    strip.aRowStride = packs && !p_.a.transposed ? packedRowStride() : p_.a.rowStride();
    strip.aStep = packs && p_.a.transposed ? kTileRows : p_.a.columnStride();
    strip.aTileStride = kTileRows * (packs ? packedRowStride() : p_.a.rowStride());
    if (!packs) return;
    const Long leading = p_.a.leading * size_;
    if (!p_.a.transposed)
      return copy_(a, pack, {strip.depth, size_, size_}, {strip.rows, leading, strip.aRowStride * size_});
    // A few columns at a time, so that the lines that neighbouring tiles share are still in the cache.
    constexpr Long kColumns = 8;
    for (Long step = 0; step < strip.depth; step += kColumns) {
      for (Long row = 0; row < strip.rows; row += kTileRows) {
        const std::byte* source = a + step * leading + row * size_;
        std::byte* target = pack + (row * strip.aTileStride / kTileRows + step * kTileRows) * size_;
        const Long count = std::min(kColumns, strip.depth - step);
        if (row + kTileRows > strip.rows) {
          copy_(source, target, {strip.rows - row, size_, size_}, {count, leading, kTileRows * size_});
        } else {
          (size_ == 4 ? gatherColumns<4 * kTileRows> : gatherColumns<8 * kTileRows>)(source, leading, count, target);
        }
      }
    }
  }

  /// Into strips, of which the last is filled up with zeros.
  void packB(const std::byte* b, Long columns, Long depth, std::byte* pack) const {
    const Long width = kernels_.stripColumns;
    for (Long first = 0; first < columns; first += width, pack += depth * width * size_) {
      if (columns - first < width) std::memset(pack, 0, depth * width * size_);
      copy_(b + first * p_.b.columnStride() * size_, pack,
            {std::min(width, columns - first), p_.b.columnStride() * size_, size_},
            {depth, p_.b.rowStride() * size_, width * size_});
    }
  }

  /// Small products go to the epilogue several at a time.
  void runGroup(Long task, const Worker& worker) const {
    const Long first = task * group_;
    const Long count = std::min(group_, blockCount() - first);
    for (Long block = first; block < first + count; ++block) runBlock(block, worker);
    if (group_ > 1) p_.epilogue->finish({first * p_.m, count * p_.m, 0, p_.n});
  }

  /// The strip of b at a column, from a term on.
  const std::byte* packedStrip(Long column, Long step) const {
    return p_.packedB->strips.get() + (column * p_.k + step * kernels_.stripColumns) * size_;
  }

  /// Spreads a packed strip evenly over the tiles.
  Prefetch prefetchOf(uintptr_t next, const Strip& strip) const {
    const Long step = std::min(divideUp(kernels_.stripColumns * size_ * kTileRows, strip.rows), kPfM);
    return {next, step, step / 2, step * strip.depth, next == 0 ? 0 : kPrefetch * divideUp(strip.rows, kTileRows)};
  }

  void runBlock(Long block, const Worker& worker) const {
    std::byte* aPack = worker.aPack; std::byte* bPack = worker.bPack;
    const Long across = divideUp(p_.n, columns_);
    const Long down = divideUp(p_.m, rows_);
    const Long index = block / across / down;
    const Long firstRow = block / across % down * rows_;
    const Long firstColumn = block % across * columns_;
    const Long endColumn = std::min(firstColumn + columns_, p_.n);
    const std::byte* a = p_.start(p_.a, index) + firstRow * p_.a.rowStride() * size_;
    const std::byte* b = isPacked() ? nullptr : p_.start(p_.b, index);
    std::byte* c = p_.start(p_.c, index) + firstRow * p_.c.leading * size_;
    const Long width = kernels_.stripColumns;

    Strip strip{};
    strip.rows = std::min(rows_, p_.m - firstRow);
    strip.cRowStride = p_.c.leading;
    strip.alpha = p_.alpha;
    // A copy pays only if it is read many times, or if the strip's rows would evict one another.
    const bool inPlace = !p_.b.transposed && (strip.rows <= 3 * kTileRows || p_.b.leading * size_ <= kPackedRowBytes);
    Long finished = firstColumn;
    for (Long step = 0; step < p_.k; step += depth_) {
      strip.depth = std::min(depth_, p_.k - step);
      strip.beta = step == 0 ? p_.beta : 1;
      const bool isLast = step + depth_ >= p_.k;
      placeA(strip, a + step * p_.a.columnStride() * size_, aPack);
      for (Long first = firstColumn; first < endColumn; first += packedColumns_) {
        const Long columns = std::min(packedColumns_, endColumn - first);
        const Long end = first + columns;
        const std::byte* source = isPacked() ? packedStrip(first, step) : b + (step * p_.b.rowStride() + first * p_.b.columnStride()) * size_;
        const bool packs = !isPacked() && (!inPlace || columns % width != 0);
        if (packs) packB(source, columns, strip.depth, bPack);
        if (isPacked()) {
          const bool wraps = end == endColumn && !isLast;
          const bool ends = end == p_.n && isLast;
          strip.next = prefetchOf(end == endColumn && isLast && !worker.continues ? worker.afterwards : reinterpret_cast<uintptr_t>(wraps ? packedStrip(firstColumn, step + depth_) : packedStrip(ends ? 0 : end, end == endColumn ? 0 : step)), strip);
        } else if (packs && !p_.b.transposed) {
          strip.next = {reinterpret_cast<uintptr_t>(source + columns * size_), p_.b.leading * size_, 0, kCacheLine, end < p_.n ? kPfB * 4 : 0};
        }
        for (Long column = 0; column < columns; column += width) {
          strip.b = packs ? bPack + column * strip.depth * size_ : source + column * size_;
          strip.bStep = packs || isPacked() ? width : p_.b.leading;
          strip.c = c + (first + column) * size_;
          strip.columns = std::min(width, columns - column);
          kernels_.strip(strip);
        }
        if (p_.epilogue == nullptr || group_ > 1 || !isLast) continue;
        const bool isFull = !p_.epilogue->prefersWholeRows && (end - finished) * strip.rows * size_ >= kFinishBytes;
        if (isFull || end == endColumn) {
          p_.epilogue->finish({index * p_.m + firstRow, strip.rows, finished, end - finished});
          finished = end;
        }
      }
    }
  }

  const Long kFinishBytes = knob("K_FIN", 256 << 10), kPrefetch = knob("K_PF", 1), kPackA = knob("K_PACKA", 1), kPfTiles = knob("K_PFT", 1000), kPfB = knob("K_PFB", 1), kPfM = knob("K_PFM", 256), kCross = knob("K_CROSS", 1);
  const Products& p_;
  const ProductKernels& kernels_;
  Long size_;
  PlaneCopier copy_;
  /// Of a block.
  Long depth_;
  Long rows_;
  Long columns_;
  Long packedColumns_;
  /// The blocks in a task.
  Long group_ = 1;
};

/// With one row or one column, each element of the matrix is used once, so it is read where it lies.
void runVectorProducts(const Products& p) {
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

  constexpr Long kFewestColumns = 16;
  Team team(p.count() * columns * p.k / 3 * (size / 4), 1, p.count() * divideUp(columns, kFewestColumns));
  const Long piece = evenPiece(
      columns, std::min(divideUp(columns, divideUp(team.size(), p.count())), kMostVectorColumns), kFewestColumns);
  const Long pieces = divideUp(columns, piece);
  const Long vectorBytes = vectorStride == 1 ? 0 : roundUp(p.k * size, kCacheLine);
  Scratch scratch(team.size() * vectorBytes);
  Tasks tasks(team, p.count() * pieces);
  team.run([&](int member) {
    tasks.share(member, [&](Long task) {
      const Long index = task / pieces;
      const Long first = task % pieces * piece;
      const Long yStride = isRow ? 1 : p.c.leading;
      std::byte* x = p.start(vectors, index);
      if (vectorStride != 1) {
        std::byte* dense = scratch.data() + member * vectorBytes;
        planeCopierFor(static_cast<int>(size))(std::exchange(x, dense), dense, {p.k, vectorStride * size, size},
                                               {1, 0, 0});
      }
      (byColumns ? kernels.byColumns : kernels.byRows)({x, p.start(matrices, index) + first * columnStride * size,
                                                        leading, p.start(p.c, index) + first * yStride * size, yStride,
                                                        std::min(piece, columns - first), p.k, p.alpha, p.beta});
    });
  });
}

}  // namespace

void runProducts(const Products& products) {
  const bool hasVector = (products.m == 1 || products.n == 1) && products.k > 1;
  hasVector ? runVectorProducts(products) : BlockedProducts(products).run();
}

}  // namespace sd::cpu
